# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tenants.gems.kubegems.io
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: gems.kubegems.io
  names:
    kind: Tenant
    listKind: TenantList
    plural: tenants
    singular: tenant
    shortNames:
      - ten
    categories:
      - lull
  scope: Cluster
  preserveUnknownFields: false
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A Tenant is a team. Its Environments share the TenantResourceQuota and TenantNetworkPolicy of its name.
          type: object
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: The desired state of the Tenant.
              x-kubernetes-validations:
                - rule: "!has(oldSelf.tenantName) || (has(self.tenantName) && self.tenantName == oldSelf.tenantName)"
                  message: tenantName is immutable
              type: object
              required:
                - admin
              properties:
                tenantName:
                  description: KubeGems' name for the tenant. It is immutable, and lull only stores it.
                  type: string
                admin:
                  description: Users, or group:NAME. With LULL_TENANT_ACCESS they get the ClusterRole admin in the tenant's namespaces.
                  type: array
                  items:
                    type: string
                members:
                  description: Users, or group:NAME. With LULL_TENANT_ACCESS they get the ClusterRole edit in the tenant's namespaces.
                  type: array
                  items:
                    type: string
                namespaceMetadata:
                  description: Is kept on the namespace, and removed with this field. A Tenant's wins over an Environment's.
                  type: object
                  properties:
                    labels:
                      type: object
                      additionalProperties:
                        type: string
                      description: Labels to keep on the namespace, such as a Pod Security level.
                    annotations:
                      type: object
                      additionalProperties:
                        type: string
                      description: Annotations to keep on the namespace.
            status:
              description: The state of the Tenant, as it was last observed.
              type: object
              properties:
                environments:
                  description: The names of its Environments.
                  type: array
                  items:
                    type: string
                namespaces:
                  description: The namespaces that they have claimed.
                  type: array
                  items:
                    type: string
                lastUpdateTime:
                  format: date-time
                  description: When the rest of the status last changed.
                  type: string
                observedGeneration:
                  format: int64
                  description: The metadata.generation that this status is about. It is -1 until lull has seen the object.
                  type: integer
                conditions:
                  description: The object's state, one condition for each type. Ready says whether all is as the spec asks.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                    properties:
                      type:
                        description: What the condition is about, such as Ready.
                        type: string
                      status:
                        description: True, False or Unknown.
                        type: string
                      reason:
                        description: Why it has this status, as one word for programs.
                        type: string
                      message:
                        description: Why it has this status, and what to do about it.
                        type: string
                      observedGeneration:
                        format: int64
                        description: The metadata.generation that it is about.
                        type: integer
                      lastTransitionTime:
                        format: date-time
                        description: When its status last changed.
                        type: string
                contested:
                  description: The writes that another party undoes.
                  type: array
                  items:
                    type: object
                    properties:
                      object:
                        description: The object that lull writes.
                        type: string
                      field:
                        description: The field that does not keep its value.
                        type: string
                      by:
                        description: The other party, such as its field manager.
                        type: string
                      write:
                        description: A hash of the write.
                        type: string
                      retryAt:
                        format: date-time
                        description: lull holds the write back until this time.
                        type: string
                      reportUntil:
                        format: date-time
                        description: Ready has the reason Contested until this time.
                        type: string
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tenantresourcequotas.gems.kubegems.io
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: gems.kubegems.io
  names:
    kind: TenantResourceQuota
    listKind: TenantResourceQuotaList
    plural: tenantresourcequotas
    singular: tenantresourcequota
    shortNames:
      - tquota
    categories:
      - lull
  scope: Cluster
  preserveUnknownFields: false
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: CPU
          type: string
          jsonPath: .status.hard.limits\.cpu
        - name: CPU-Allocated
          type: string
          jsonPath: .status.allocated.limits\.cpu
        - name: Memory
          type: string
          jsonPath: .status.hard.limits\.memory
        - name: Memory-Allocated
          type: string
          jsonPath: .status.allocated.limits\.memory
        - name: CPU-Used
          type: string
          jsonPath: .status.used.limits\.cpu
        - name: Memory-Used
          type: string
          jsonPath: .status.used.limits\.memory
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A TenantResourceQuota is the budget that the Environments of the Tenant of its name share.
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: The desired state of the TenantResourceQuota.
              type: object
              properties:
                hard:
                  type: object
                  additionalProperties:
                    anyOf:
                      - type: integer
                      - type: string
                    x-kubernetes-int-or-string: true
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  description: The budget, by ResourceQuota key. limits.cpu, limits.memory and requests.storage are 0 unless set.
            status:
              description: The state of the TenantResourceQuota, as it was last observed.
              type: object
              properties:
                hard:
                  type: object
                  additionalProperties:
                    anyOf:
                      - type: integer
                      - type: string
                    x-kubernetes-int-or-string: true
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  description: "The budget: spec.hard with its defaults."
                allocated:
                  type: object
                  additionalProperties:
                    anyOf:
                      - type: integer
                      - type: string
                    x-kubernetes-int-or-string: true
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  description: The sum of the limits in the Environments' ResourceQuotas.
                used:
                  type: object
                  additionalProperties:
                    anyOf:
                      - type: integer
                      - type: string
                    x-kubernetes-int-or-string: true
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  description: The sum of the use that those ResourceQuotas report.
                grants:
                  description: The most that each Environment's ResourceQuota may be set to.
                  type: array
                  items:
                    type: object
                    required:
                      - environment
                      - uid
                      - generation
                      - resources
                    properties:
                      environment:
                        description: The Environment's name.
                        type: string
                      uid:
                        description: The Environment's uid.
                        type: string
                      generation:
                        format: int64
                        description: The Environment's generation that the grant is for. It is 0 for a share that awaits a restore.
                        type: integer
                      resources:
                        type: object
                        additionalProperties:
                          type: string
                        description: The Environment's share of each key of the budget.
                      overQuota:
                        type: object
                        additionalProperties:
                          type: string
                        description: The Environment's whole use of each key in which it uses more than its quota or grant.
                lastCountTime:
                  format: date-time
                  description: A field of KubeGems, which lull does not set.
                  type: string
                lastUpdateTime:
                  format: date-time
                  description: When the rest of the status last changed.
                  type: string
                observedGeneration:
                  format: int64
                  description: The metadata.generation that this status is about. It is -1 until lull has seen the object.
                  type: integer
                conditions:
                  description: The object's state, one condition for each type. Ready says whether all is as the spec asks.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                    properties:
                      type:
                        description: What the condition is about, such as Ready.
                        type: string
                      status:
                        description: True, False or Unknown.
                        type: string
                      reason:
                        description: Why it has this status, as one word for programs.
                        type: string
                      message:
                        description: Why it has this status, and what to do about it.
                        type: string
                      observedGeneration:
                        format: int64
                        description: The metadata.generation that it is about.
                        type: integer
                      lastTransitionTime:
                        format: date-time
                        description: When its status last changed.
                        type: string
                contested:
                  description: The writes that another party undoes.
                  type: array
                  items:
                    type: object
                    properties:
                      object:
                        description: The object that lull writes.
                        type: string
                      field:
                        description: The field that does not keep its value.
                        type: string
                      by:
                        description: The other party, such as its field manager.
                        type: string
                      write:
                        description: A hash of the write.
                        type: string
                      retryAt:
                        format: date-time
                        description: lull holds the write back until this time.
                        type: string
                      reportUntil:
                        format: date-time
                        description: Ready has the reason Contested until this time.
                        type: string
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: environments.gems.kubegems.io
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: gems.kubegems.io
  names:
    kind: Environment
    listKind: EnvironmentList
    plural: environments
    singular: environment
    shortNames:
      - tenv
    categories:
      - lull
  scope: Cluster
  preserveUnknownFields: false
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Tenant
          type: string
          jsonPath: .spec.tenant
        - name: Project
          type: string
          jsonPath: .spec.project
        - name: Namespace
          type: string
          jsonPath: .spec.namespace
        - name: CPU-Granted
          type: string
          jsonPath: .status.granted.limits\.cpu
        - name: CPU-Used
          type: string
          jsonPath: .status.used.limits\.cpu
        - name: Memory-Granted
          type: string
          jsonPath: .status.granted.limits\.memory
        - name: Memory-Used
          type: string
          jsonPath: .status.used.limits\.memory
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      selectableFields:
        - jsonPath: .spec.tenant
      schema:
        openAPIV3Schema:
          description: An Environment is a namespace of a Tenant, with a LimitRange and a share of the tenant's budget.
          type: object
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: The desired state of the Environment.
              type: object
              required:
                - tenant
                - project
                - namespace
                - deletePolicy
              properties:
                tenant:
                  description: The Tenant whose budget it shares. It is immutable.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: tenant is immutable
                  type: string
                project:
                  description: A group of the tenant's Environments, which can be isolated together. It must be a label value.
                  type: string
                namespace:
                  description: Its namespace, which is made if it is missing and adopted otherwise.
                  type: string
                deletePolicy:
                  description: delLabels keeps the namespace when the Environment is deleted. delNamespace deletes it, if it is annotated lull.dev/deletable.
                  type: string
                resourceQuota:
                  type: object
                  additionalProperties:
                    anyOf:
                      - type: integer
                      - type: string
                    x-kubernetes-int-or-string: true
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  description: The limits that it asks for in its ResourceQuota. A key of the budget that it omits is 0.
                resourceQuotaName:
                  description: Its ResourceQuota's name, which at first defaults to default. A new name replaces the object.
                  type: string
                limitRange:
                  description: The items of its LimitRange. By default a container gets 500m and 1Gi.
                  type: array
                  items:
                    type: object
                    required:
                      - type
                    properties:
                      type:
                        description: "What the item limits: Container, Pod or PersistentVolumeClaim."
                        type: string
                      default:
                        type: object
                        additionalProperties:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        description: The limits of a container that sets none.
                      defaultRequest:
                        type: object
                        additionalProperties:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        description: The requests of a container that sets none.
                      max:
                        type: object
                        additionalProperties:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        description: The most that one may have of each resource.
                      maxLimitRequestRatio:
                        type: object
                        additionalProperties:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        description: The most that a limit may be, as a multiple of the request.
                      min:
                        type: object
                        additionalProperties:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        description: The least that one must request of each resource.
                limitRangeName:
                  description: Its LimitRange's name, which at first defaults to default. A new name replaces the object.
                  type: string
                namespaceMetadata:
                  description: Is kept on the namespace, and removed with this field. A Tenant's wins over an Environment's.
                  type: object
                  properties:
                    labels:
                      type: object
                      additionalProperties:
                        type: string
                      description: Labels to keep on the namespace, such as a Pod Security level.
                    annotations:
                      type: object
                      additionalProperties:
                        type: string
                      description: Annotations to keep on the namespace.
            status:
              description: The state of the Environment, as it was last observed.
              type: object
              properties:
                namespace:
                  description: The namespace that it has claimed.
                  type: string
                granted:
                  type: object
                  additionalProperties:
                    type: string
                  description: What its ResourceQuota allows of the keys that the tenant's budget counts.
                used:
                  type: object
                  additionalProperties:
                    type: string
                  description: What its namespace uses of those keys. It may be 30 seconds behind.
                resourceQuotaName:
                  description: Its ResourceQuota's name, which stays if the spec names none.
                  type: string
                limitRangeName:
                  description: Its LimitRange's name, which stays if the spec names none.
                  type: string
                deletable:
                  description: Whether delNamespace would delete the namespace. Self-service asks for this.
                  type: boolean
                tenantHash:
                  description: A hash of the people and namespaceMetadata that it has from its Tenant.
                  type: string
                held:
                  type: object
                  additionalProperties:
                    type: string
                  description: What lull keeps as KubeGems left it until the takeover is accepted, each with a hash of its values.
                lastUpdateTime:
                  format: date-time
                  description: When the rest of the status last changed.
                  type: string
                observedGeneration:
                  format: int64
                  description: The metadata.generation that this status is about. It is -1 until lull has seen the object.
                  type: integer
                conditions:
                  description: The object's state, one condition for each type. Ready says whether all is as the spec asks.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                    properties:
                      type:
                        description: What the condition is about, such as Ready.
                        type: string
                      status:
                        description: True, False or Unknown.
                        type: string
                      reason:
                        description: Why it has this status, as one word for programs.
                        type: string
                      message:
                        description: Why it has this status, and what to do about it.
                        type: string
                      observedGeneration:
                        format: int64
                        description: The metadata.generation that it is about.
                        type: integer
                      lastTransitionTime:
                        format: date-time
                        description: When its status last changed.
                        type: string
                contested:
                  description: The writes that another party undoes.
                  type: array
                  items:
                    type: object
                    properties:
                      object:
                        description: The object that lull writes.
                        type: string
                      field:
                        description: The field that does not keep its value.
                        type: string
                      by:
                        description: The other party, such as its field manager.
                        type: string
                      write:
                        description: A hash of the write.
                        type: string
                      retryAt:
                        format: date-time
                        description: lull holds the write back until this time.
                        type: string
                      reportUntil:
                        format: date-time
                        description: Ready has the reason Contested until this time.
                        type: string
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tenantnetworkpolicies.gems.kubegems.io
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: gems.kubegems.io
  names:
    kind: TenantNetworkPolicy
    listKind: TenantNetworkPolicyList
    plural: tenantnetworkpolicies
    singular: tenantnetworkpolicy
    shortNames:
      - tnetpol
    categories:
      - lull
  scope: Cluster
  preserveUnknownFields: false
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Isolated
          type: integer
          jsonPath: .status.isolatedNamespaces
        - name: Widened-By
          type: integer
          jsonPath: .status.wideningPolicies
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A TenantNetworkPolicy says which namespaces of the Tenant of its name are isolated on the network.
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: The desired state of the TenantNetworkPolicy.
              type: object
              properties:
                tenant:
                  description: The Tenant's name, which must be this object's name too.
                  type: string
                tenantIsolated:
                  description: Isolates all of the tenant's namespaces from other tenants. Only false lifts that.
                  type: boolean
                projectNetworkPolicies:
                  description: The projects whose namespaces are isolated from every other project.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        description: The project's name.
                        type: string
                environmentNetworkPolicies:
                  description: The Environments whose namespace is isolated from every other Environment.
                  type: array
                  items:
                    type: object
                    properties:
                      project:
                        description: The Environment's project. lull only stores it.
                        type: string
                      name:
                        description: The Environment's name.
                        type: string
            status:
              description: The state of the TenantNetworkPolicy, as it was last observed.
              type: object
              properties:
                isolatedNamespaces:
                  format: int32
                  description: How many of the tenant's namespaces are isolated.
                  type: integer
                wideningPolicies:
                  format: int32
                  description: How many other NetworkPolicies admit Pods from beyond the boundary.
                  type: integer
                widenedBy:
                  description: The first 50 of those, by namespace and name.
                  type: array
                  items:
                    type: object
                    required:
                      - namespace
                      - name
                      - admits
                    properties:
                      namespace:
                        description: The NetworkPolicy's namespace.
                        type: string
                      name:
                        description: The NetworkPolicy's name.
                        type: string
                      admits:
                        description: What it admits from beyond the boundary.
                        type: string
                held:
                  type: object
                  additionalProperties:
                    type: string
                  description: What lull keeps as KubeGems left it until the takeover is accepted, each with a hash of its values.
                lastUpdateTime:
                  format: date-time
                  description: When the rest of the status last changed.
                  type: string
                observedGeneration:
                  format: int64
                  description: The metadata.generation that this status is about. It is -1 until lull has seen the object.
                  type: integer
                conditions:
                  description: The object's state, one condition for each type. Ready says whether all is as the spec asks.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                    properties:
                      type:
                        description: What the condition is about, such as Ready.
                        type: string
                      status:
                        description: True, False or Unknown.
                        type: string
                      reason:
                        description: Why it has this status, as one word for programs.
                        type: string
                      message:
                        description: Why it has this status, and what to do about it.
                        type: string
                      observedGeneration:
                        format: int64
                        description: The metadata.generation that it is about.
                        type: integer
                      lastTransitionTime:
                        format: date-time
                        description: When its status last changed.
                        type: string
                contested:
                  description: The writes that another party undoes.
                  type: array
                  items:
                    type: object
                    properties:
                      object:
                        description: The object that lull writes.
                        type: string
                      field:
                        description: The field that does not keep its value.
                        type: string
                      by:
                        description: The other party, such as its field manager.
                        type: string
                      write:
                        description: A hash of the write.
                        type: string
                      retryAt:
                        format: date-time
                        description: lull holds the write back until this time.
                        type: string
                      reportUntil:
                        format: date-time
                        description: Ready has the reason Contested until this time.
                        type: string
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tenantgateways.gems.kubegems.io
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: gems.kubegems.io
  names:
    kind: TenantGateway
    listKind: TenantGatewayList
    plural: tenantgateways
    singular: tenantgateway
    shortNames:
      - tgw
    categories:
      - lull
  scope: Cluster
  preserveUnknownFields: false
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Tenant
          type: string
          jsonPath: .spec.tenant
        - name: Class
          type: string
          jsonPath: .spec.ingressClass
        - name: Available
          type: integer
          jsonPath: .status.availableReplicas
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      selectableFields:
        - jsonPath: .spec.tenant
      schema:
        openAPIV3Schema:
          description: A TenantGateway lets traffic into a tenant's namespaces, through a Gateway or an ingress-nginx controller.
          type: object
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: The desired state of the TenantGateway.
              type: object
              required:
                - tenant
              properties:
                tenant:
                  description: The Tenant whose namespaces it serves. With notenant it needs no Tenant, and serves all.
                  type: string
                shared:
                  description: Lets every namespace use the gateway, and not only its tenant's.
                  type: boolean
                gatewayClassName:
                  description: Makes a Gateway of this GatewayClass in place of nginx. An empty value goes back to nginx.
                  type: string
                tlsSecretName:
                  description: A Secret in kubegems-gateway, for the Gateway's HTTPS listener.
                  type: string
                type:
                  description: "The Service's type: NodePort, which is the default, or LoadBalancer."
                  type: string
                replicas:
                  format: int32
                  description: How many nginx Pods run. Without it, the Deployment keeps its size, and a new one has 1.
                  type: integer
                ingressClass:
                  description: The name of nginx's IngressClass. The default is NAME-TENANT.
                  type: string
                baseDomain:
                  description: "A domain with a * label: the hostname of a Gateway's listeners, or the pattern for an Ingress that has no host."
                  type: string
                image:
                  description: nginx's image. A gateway that runs keeps the repository and tag that this leaves out.
                  type: object
                  properties:
                    repository:
                      description: The repository, which must be in the setting LULL_GATEWAY_IMAGES.
                      type: string
                    tag:
                      description: The tag, with or without a digest.
                      type: string
                    pullPolicy:
                      type: string
                      enum:
                        - Never
                        - Always
                        - IfNotPresent
                      description: When a Node pulls the image. The default is IfNotPresent.
                service:
                  description: Settings of nginx's Service.
                  nullable: true
                  type: object
                  properties:
                    extraLabels:
                      type: object
                      additionalProperties:
                        type: string
                      description: Further labels for the Service.
                workload:
                  description: Settings of nginx's Deployment.
                  nullable: true
                  type: object
                  properties:
                    extraLabels:
                      type: object
                      additionalProperties:
                        type: string
                      description: Further labels for the Deployment and its Pods.
                    resources:
                      description: The resources of nginx's container.
                      type: object
                      properties:
                        limits:
                          type: object
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          description: The most that it may use.
                        requests:
                          type: object
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          description: What is reserved for it.
                configMapData:
                  type: object
                  additionalProperties:
                    type: string
                  description: nginx's settings. No key may end in -snippet, and each value must be one line.
            status:
              description: The state of the TenantGateway, as it was last observed.
              type: object
              properties:
                availableReplicas:
                  format: int32
                  description: How many nginx Pods are available.
                  type: integer
                ports:
                  description: The ports of nginx's Service.
                  type: array
                  items:
                    type: object
                    required:
                      - port
                    properties:
                      port:
                        format: int32
                        description: The port on the Service's address.
                        type: integer
                      name:
                        description: The port's name.
                        type: string
                      protocol:
                        description: TCP, UDP or SCTP.
                        type: string
                      appProtocol:
                        description: The application protocol, if the Service names one.
                        type: string
                      nodePort:
                        format: int32
                        description: The port on every Node.
                        type: integer
                      targetPort:
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
                        description: The port of nginx's Pods, by number or name.
                ingressClass:
                  description: Its IngressClass's name, which stays if the spec names none.
                  type: string
                type:
                  description: Its Service's type, which stays if the spec has none.
                  type: string
                image:
                  description: nginx's image, which stays if the spec names none.
                  type: string
                gatewayClassName:
                  description: Its Gateway's class, which stays if the spec names none.
                  type: string
                addresses:
                  description: Its Gateway's addresses.
                  type: array
                  items:
                    type: string
                foreignIngresses:
                  description: The first 100 Ingresses of others that it still serves.
                  type: array
                  items:
                    type: string
                observedGeneration:
                  format: int64
                  description: The metadata.generation that this status is about. It is -1 until lull has seen the object.
                  type: integer
                conditions:
                  description: The object's state, one condition for each type. Ready says whether all is as the spec asks.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                    properties:
                      type:
                        description: What the condition is about, such as Ready.
                        type: string
                      status:
                        description: True, False or Unknown.
                        type: string
                      reason:
                        description: Why it has this status, as one word for programs.
                        type: string
                      message:
                        description: Why it has this status, and what to do about it.
                        type: string
                      observedGeneration:
                        format: int64
                        description: The metadata.generation that it is about.
                        type: integer
                      lastTransitionTime:
                        format: date-time
                        description: When its status last changed.
                        type: string
                contested:
                  description: The writes that another party undoes.
                  type: array
                  items:
                    type: object
                    properties:
                      object:
                        description: The object that lull writes.
                        type: string
                      field:
                        description: The field that does not keep its value.
                        type: string
                      by:
                        description: The other party, such as its field manager.
                        type: string
                      write:
                        description: A hash of the write.
                        type: string
                      retryAt:
                        format: date-time
                        description: lull holds the write back until this time.
                        type: string
                      reportUntil:
                        format: date-time
                        description: Ready has the reason Contested until this time.
                        type: string
              default:
                observedGeneration: -1
