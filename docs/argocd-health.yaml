# A merge patch for the ConfigMap argocd-cm: one health check, for each of lull's root kinds.
data:
  resource.customizations.health.k8splugin.io_ResourceBundleState: &check |
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end
    local waits = {
      AwaitingGrant = true, Deleting = true, MembersNotReady = true, NamespaceTerminating = true,
      NoMembers = true, NotComplete = true, Progressing = true, WorkloadsNotReady = true,
    }
    local function is(name, value)
      return conditions[name] ~= nil and conditions[name].status == value
    end
    local function health(state, name)
      return { status = state, message = conditions[name].message }
    end

    if is("Paused", "True") then return health("Suspended", "Paused") end
    if is("Reconciled", "False") then return health("Degraded", "Reconciled") end
    if conditions.Ready == nil or conditions.Ready.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for lull" }
    end
    if is("Ready", "True") then return health("Healthy", "Ready") end
    if is("ReplicaFailure", "True") then return health("Degraded", "ReplicaFailure") end
    if is("Progressing", "False") then return health("Degraded", "Progressing") end
    return health(waits[conditions.Ready.reason] and "Progressing" or "Degraded", "Ready")
  resource.customizations.health.cluster.k8s.io_MachineDeployment: *check
  resource.customizations.health.cluster.k8s.io_MachineSet: *check
  resource.customizations.health.gems.kubegems.io_Tenant: *check
  resource.customizations.health.gems.kubegems.io_TenantResourceQuota: *check
  resource.customizations.health.gems.kubegems.io_Environment: *check
  resource.customizations.health.gems.kubegems.io_TenantNetworkPolicy: *check
  resource.customizations.health.gems.kubegems.io_TenantGateway: *check
  resource.customizations.health.site.superedge.io_NodeUnit: *check
  resource.customizations.health.site.superedge.io_NodeGroup: *check
  resource.customizations.health.apps.superedge.io_EDeployment: *check
  resource.customizations.health.multitenancy.dev_Controller: *check
