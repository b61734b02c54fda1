# Generated from the functions' declarations by `npm run generate`. Do not edit.
data:
  resource.customizations.health.k8splugin.io_ResourceBundleState: |
    local waits = { ["Deleting"] = true, ["MembersNotReady"] = true, ["NoMembers"] = true, ["Progressing"] = true, ["Restoring"] = true }
    local conditions = {}
    for _, condition in ipairs((obj.status or {}).conditions or {}) do conditions[condition.type] = condition end
    local function is(name, value) return conditions[name] ~= nil and conditions[name].status == value end
    local function health(state, name) return { status = state, message = conditions[name].message } end
    if is("Paused", "True") then return health("Suspended", "Paused") end
    if is("Reconciled", "False") then return health("Degraded", "Reconciled") end
    if conditions.Ready == nil or conditions.Ready.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for lull" }
    end
    if is("Ready", "True") then return health("Healthy", "Ready") end
    if is("Stalled", "True") then return health("Degraded", "Stalled") end
    if is("ReplicaFailure", "True") then return health("Degraded", "ReplicaFailure") end
    if is("Progressing", "False") then return health("Degraded", "Progressing") end
    if is("RolledOut", "False") and conditions.RolledOut.reason == "RolloutFailed" then return health("Degraded", "RolledOut") end
    return health(waits[conditions.Ready.reason] and "Progressing" or "Degraded", "Ready")
  resource.customizations.health.cluster.k8s.io_MachineDeployment: |
    local waits = { ["Deleting"] = true, ["NotComplete"] = true, ["Progressing"] = true, ["Restoring"] = true }
    local conditions = {}
    for _, condition in ipairs((obj.status or {}).conditions or {}) do conditions[condition.type] = condition end
    local function is(name, value) return conditions[name] ~= nil and conditions[name].status == value end
    local function health(state, name) return { status = state, message = conditions[name].message } end
    if is("Paused", "True") then return health("Suspended", "Paused") end
    if is("Reconciled", "False") then return health("Degraded", "Reconciled") end
    if conditions.Ready == nil or conditions.Ready.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for lull" }
    end
    if is("Ready", "True") then return health("Healthy", "Ready") end
    if is("Stalled", "True") then return health("Degraded", "Stalled") end
    if is("ReplicaFailure", "True") then return health("Degraded", "ReplicaFailure") end
    if is("Progressing", "False") then return health("Degraded", "Progressing") end
    if is("RolledOut", "False") and conditions.RolledOut.reason == "RolloutFailed" then return health("Degraded", "RolledOut") end
    return health(waits[conditions.Ready.reason] and "Progressing" or "Degraded", "Ready")
  resource.customizations.health.cluster.k8s.io_MachineSet: |
    local waits = { ["Deleting"] = true, ["NotComplete"] = true, ["Progressing"] = true, ["Restoring"] = true }
    local conditions = {}
    for _, condition in ipairs((obj.status or {}).conditions or {}) do conditions[condition.type] = condition end
    local function is(name, value) return conditions[name] ~= nil and conditions[name].status == value end
    local function health(state, name) return { status = state, message = conditions[name].message } end
    if is("Paused", "True") then return health("Suspended", "Paused") end
    if is("Reconciled", "False") then return health("Degraded", "Reconciled") end
    if conditions.Ready == nil or conditions.Ready.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for lull" }
    end
    if is("Ready", "True") then return health("Healthy", "Ready") end
    if is("Stalled", "True") then return health("Degraded", "Stalled") end
    if is("ReplicaFailure", "True") then return health("Degraded", "ReplicaFailure") end
    if is("Progressing", "False") then return health("Degraded", "Progressing") end
    if is("RolledOut", "False") and conditions.RolledOut.reason == "RolloutFailed" then return health("Degraded", "RolledOut") end
    return health(waits[conditions.Ready.reason] and "Progressing" or "Degraded", "Ready")
  resource.customizations.health.site.superedge.io_NodeUnit: |
    local waits = { ["Deleting"] = true, ["Progressing"] = true, ["Restoring"] = true }
    local conditions = {}
    for _, condition in ipairs((obj.status or {}).conditions or {}) do conditions[condition.type] = condition end
    local function is(name, value) return conditions[name] ~= nil and conditions[name].status == value end
    local function health(state, name) return { status = state, message = conditions[name].message } end
    if is("Paused", "True") then return health("Suspended", "Paused") end
    if is("Reconciled", "False") then return health("Degraded", "Reconciled") end
    if conditions.Ready == nil or conditions.Ready.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for lull" }
    end
    if is("Ready", "True") then return health("Healthy", "Ready") end
    if is("Stalled", "True") then return health("Degraded", "Stalled") end
    if is("ReplicaFailure", "True") then return health("Degraded", "ReplicaFailure") end
    if is("Progressing", "False") then return health("Degraded", "Progressing") end
    if is("RolledOut", "False") and conditions.RolledOut.reason == "RolloutFailed" then return health("Degraded", "RolledOut") end
    return health(waits[conditions.Ready.reason] and "Progressing" or "Degraded", "Ready")
  resource.customizations.health.site.superedge.io_NodeGroup: |
    local waits = { ["Deleting"] = true, ["Progressing"] = true, ["Restoring"] = true }
    local conditions = {}
    for _, condition in ipairs((obj.status or {}).conditions or {}) do conditions[condition.type] = condition end
    local function is(name, value) return conditions[name] ~= nil and conditions[name].status == value end
    local function health(state, name) return { status = state, message = conditions[name].message } end
    if is("Paused", "True") then return health("Suspended", "Paused") end
    if is("Reconciled", "False") then return health("Degraded", "Reconciled") end
    if conditions.Ready == nil or conditions.Ready.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for lull" }
    end
    if is("Ready", "True") then return health("Healthy", "Ready") end
    if is("Stalled", "True") then return health("Degraded", "Stalled") end
    if is("ReplicaFailure", "True") then return health("Degraded", "ReplicaFailure") end
    if is("Progressing", "False") then return health("Degraded", "Progressing") end
    if is("RolledOut", "False") and conditions.RolledOut.reason == "RolloutFailed" then return health("Degraded", "RolledOut") end
    return health(waits[conditions.Ready.reason] and "Progressing" or "Degraded", "Ready")
  resource.customizations.health.apps.superedge.io_EDeployment: |
    local waits = { ["Deleting"] = true, ["Progressing"] = true, ["Restoring"] = true, ["SitesOffline"] = true }
    local conditions = {}
    for _, condition in ipairs((obj.status or {}).conditions or {}) do conditions[condition.type] = condition end
    local function is(name, value) return conditions[name] ~= nil and conditions[name].status == value end
    local function health(state, name) return { status = state, message = conditions[name].message } end
    if is("Paused", "True") then return health("Suspended", "Paused") end
    if is("Reconciled", "False") then return health("Degraded", "Reconciled") end
    if conditions.Ready == nil or conditions.Ready.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for lull" }
    end
    if is("Ready", "True") then return health("Healthy", "Ready") end
    if is("Stalled", "True") then return health("Degraded", "Stalled") end
    if is("ReplicaFailure", "True") then return health("Degraded", "ReplicaFailure") end
    if is("Progressing", "False") then return health("Degraded", "Progressing") end
    if is("RolledOut", "False") and conditions.RolledOut.reason == "RolloutFailed" then return health("Degraded", "RolledOut") end
    return health(waits[conditions.Ready.reason] and "Progressing" or "Degraded", "Ready")
  resource.customizations.health.multitenancy.dev_Controller: |
    local waits = { ["Deleting"] = true, ["Progressing"] = true, ["Restoring"] = true, ["WorkloadsNotReady"] = true }
    local conditions = {}
    for _, condition in ipairs((obj.status or {}).conditions or {}) do conditions[condition.type] = condition end
    local function is(name, value) return conditions[name] ~= nil and conditions[name].status == value end
    local function health(state, name) return { status = state, message = conditions[name].message } end
    if is("Paused", "True") then return health("Suspended", "Paused") end
    if is("Reconciled", "False") then return health("Degraded", "Reconciled") end
    if conditions.Ready == nil or conditions.Ready.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for lull" }
    end
    if is("Ready", "True") then return health("Healthy", "Ready") end
    if is("Stalled", "True") then return health("Degraded", "Stalled") end
    if is("ReplicaFailure", "True") then return health("Degraded", "ReplicaFailure") end
    if is("Progressing", "False") then return health("Degraded", "Progressing") end
    if is("RolledOut", "False") and conditions.RolledOut.reason == "RolloutFailed" then return health("Degraded", "RolledOut") end
    return health(waits[conditions.Ready.reason] and "Progressing" or "Degraded", "Ready")
  resource.customizations.health.gems.kubegems.io_Tenant: |
    local waits = { ["AwaitingObjects"] = true, ["Deleting"] = true, ["Progressing"] = true, ["Restoring"] = true }
    local conditions = {}
    for _, condition in ipairs((obj.status or {}).conditions or {}) do conditions[condition.type] = condition end
    local function is(name, value) return conditions[name] ~= nil and conditions[name].status == value end
    local function health(state, name) return { status = state, message = conditions[name].message } end
    if is("Paused", "True") then return health("Suspended", "Paused") end
    if is("Reconciled", "False") then return health("Degraded", "Reconciled") end
    if conditions.Ready == nil or conditions.Ready.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for lull" }
    end
    if is("Ready", "True") then return health("Healthy", "Ready") end
    if is("Stalled", "True") then return health("Degraded", "Stalled") end
    if is("ReplicaFailure", "True") then return health("Degraded", "ReplicaFailure") end
    if is("Progressing", "False") then return health("Degraded", "Progressing") end
    if is("RolledOut", "False") and conditions.RolledOut.reason == "RolloutFailed" then return health("Degraded", "RolledOut") end
    return health(waits[conditions.Ready.reason] and "Progressing" or "Degraded", "Ready")
  resource.customizations.health.gems.kubegems.io_TenantResourceQuota: |
    local waits = { ["Deleting"] = true, ["Progressing"] = true, ["Restoring"] = true }
    local conditions = {}
    for _, condition in ipairs((obj.status or {}).conditions or {}) do conditions[condition.type] = condition end
    local function is(name, value) return conditions[name] ~= nil and conditions[name].status == value end
    local function health(state, name) return { status = state, message = conditions[name].message } end
    if is("Paused", "True") then return health("Suspended", "Paused") end
    if is("Reconciled", "False") then return health("Degraded", "Reconciled") end
    if conditions.Ready == nil or conditions.Ready.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for lull" }
    end
    if is("Ready", "True") then return health("Healthy", "Ready") end
    if is("Stalled", "True") then return health("Degraded", "Stalled") end
    if is("ReplicaFailure", "True") then return health("Degraded", "ReplicaFailure") end
    if is("Progressing", "False") then return health("Degraded", "Progressing") end
    if is("RolledOut", "False") and conditions.RolledOut.reason == "RolloutFailed" then return health("Degraded", "RolledOut") end
    return health(waits[conditions.Ready.reason] and "Progressing" or "Degraded", "Ready")
  resource.customizations.health.gems.kubegems.io_Environment: |
    local waits = { ["AwaitingGrant"] = true, ["Claiming"] = true, ["Deleting"] = true, ["NamespaceTerminating"] = true, ["Progressing"] = true, ["Restoring"] = true }
    local conditions = {}
    for _, condition in ipairs((obj.status or {}).conditions or {}) do conditions[condition.type] = condition end
    local function is(name, value) return conditions[name] ~= nil and conditions[name].status == value end
    local function health(state, name) return { status = state, message = conditions[name].message } end
    if is("Paused", "True") then return health("Suspended", "Paused") end
    if is("Reconciled", "False") then return health("Degraded", "Reconciled") end
    if conditions.Ready == nil or conditions.Ready.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for lull" }
    end
    if is("Ready", "True") then return health("Healthy", "Ready") end
    if is("Stalled", "True") then return health("Degraded", "Stalled") end
    if is("ReplicaFailure", "True") then return health("Degraded", "ReplicaFailure") end
    if is("Progressing", "False") then return health("Degraded", "Progressing") end
    if is("RolledOut", "False") and conditions.RolledOut.reason == "RolloutFailed" then return health("Degraded", "RolledOut") end
    return health(waits[conditions.Ready.reason] and "Progressing" or "Degraded", "Ready")
  resource.customizations.health.gems.kubegems.io_TenantNetworkPolicy: |
    local waits = { ["Deleting"] = true, ["Progressing"] = true, ["Restoring"] = true }
    local conditions = {}
    for _, condition in ipairs((obj.status or {}).conditions or {}) do conditions[condition.type] = condition end
    local function is(name, value) return conditions[name] ~= nil and conditions[name].status == value end
    local function health(state, name) return { status = state, message = conditions[name].message } end
    if is("Paused", "True") then return health("Suspended", "Paused") end
    if is("Reconciled", "False") then return health("Degraded", "Reconciled") end
    if conditions.Ready == nil or conditions.Ready.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for lull" }
    end
    if is("Ready", "True") then return health("Healthy", "Ready") end
    if is("Stalled", "True") then return health("Degraded", "Stalled") end
    if is("ReplicaFailure", "True") then return health("Degraded", "ReplicaFailure") end
    if is("Progressing", "False") then return health("Degraded", "Progressing") end
    if is("RolledOut", "False") and conditions.RolledOut.reason == "RolloutFailed" then return health("Degraded", "RolledOut") end
    return health(waits[conditions.Ready.reason] and "Progressing" or "Degraded", "Ready")
  resource.customizations.health.gems.kubegems.io_TenantGateway: |
    local waits = { ["Deleting"] = true, ["NamespaceTerminating"] = true, ["Progressing"] = true, ["Restoring"] = true }
    local conditions = {}
    for _, condition in ipairs((obj.status or {}).conditions or {}) do conditions[condition.type] = condition end
    local function is(name, value) return conditions[name] ~= nil and conditions[name].status == value end
    local function health(state, name) return { status = state, message = conditions[name].message } end
    if is("Paused", "True") then return health("Suspended", "Paused") end
    if is("Reconciled", "False") then return health("Degraded", "Reconciled") end
    if conditions.Ready == nil or conditions.Ready.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for lull" }
    end
    if is("Ready", "True") then return health("Healthy", "Ready") end
    if is("Stalled", "True") then return health("Degraded", "Stalled") end
    if is("ReplicaFailure", "True") then return health("Degraded", "ReplicaFailure") end
    if is("Progressing", "False") then return health("Degraded", "Progressing") end
    if is("RolledOut", "False") and conditions.RolledOut.reason == "RolloutFailed" then return health("Degraded", "RolledOut") end
    return health(waits[conditions.Ready.reason] and "Progressing" or "Degraded", "Ready")
