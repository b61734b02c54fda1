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
                  type: array
                  items:
                    type: string
                namespaces:
                  type: array
                  items:
                    type: string
                lastUpdateTime:
                  format: date-time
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
                allocated:
                  type: object
                  additionalProperties:
                    anyOf:
                      - type: integer
                      - type: string
                    x-kubernetes-int-or-string: true
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                used:
                  type: object
                  additionalProperties:
                    anyOf:
                      - type: integer
                      - type: string
                    x-kubernetes-int-or-string: true
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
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
                        type: string
                      uid:
                        type: string
                      generation:
                        format: int64
                        type: integer
                      resources:
                        type: object
                        additionalProperties:
                          type: string
                      overQuota:
                        type: object
                        additionalProperties:
                          type: string
                        description: The Environment's whole use of each key in which it uses more than its quota or grant.
                lastCountTime:
                  format: date-time
                  type: string
                lastUpdateTime:
                  format: date-time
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
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: tenant is immutable
                  type: string
                project:
                  type: string
                namespace:
                  type: string
                deletePolicy:
                  description: delNamespace or delLabels.
                  type: string
                resourceQuota:
                  type: object
                  additionalProperties:
                    anyOf:
                      - type: integer
                      - type: string
                    x-kubernetes-int-or-string: true
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                resourceQuotaName:
                  type: string
                limitRange:
                  type: array
                  items:
                    type: object
                    required:
                      - type
                    properties:
                      type:
                        type: string
                      default:
                        type: object
                        additionalProperties:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      defaultRequest:
                        type: object
                        additionalProperties:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      max:
                        type: object
                        additionalProperties:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      maxLimitRequestRatio:
                        type: object
                        additionalProperties:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      min:
                        type: object
                        additionalProperties:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                limitRangeName:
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
                  description: Whether delNamespace would delete it. Self-service asks for this.
                  type: boolean
                tenantHash:
                  description: A hash of the people and namespaceMetadata that it has from its Tenant.
                  type: string
                lastUpdateTime:
                  format: date-time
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
                  type: string
                tenantIsolated:
                  type: boolean
                projectNetworkPolicies:
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                environmentNetworkPolicies:
                  type: array
                  items:
                    type: object
                    properties:
                      project:
                        type: string
                      name:
                        type: string
            status:
              description: The state of the TenantNetworkPolicy, as it was last observed.
              type: object
              properties:
                isolatedNamespaces:
                  format: int32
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
                        type: string
                      name:
                        type: string
                      admits:
                        type: string
                lastUpdateTime:
                  format: date-time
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
                  description: "The Service's type: NodePort or LoadBalancer."
                  type: string
                replicas:
                  format: int32
                  description: Without it, the Deployment keeps its size, and a new one has 1.
                  type: integer
                ingressClass:
                  type: string
                baseDomain:
                  type: string
                image:
                  type: object
                  properties:
                    repository:
                      type: string
                    tag:
                      type: string
                    pullPolicy:
                      type: string
                      enum:
                        - Never
                        - Always
                        - IfNotPresent
                service:
                  type: object
                  properties:
                    extraLabels:
                      type: object
                      additionalProperties:
                        type: string
                workload:
                  type: object
                  properties:
                    extraLabels:
                      type: object
                      additionalProperties:
                        type: string
                    resources:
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
                        requests:
                          type: object
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                configMapData:
                  type: object
                  additionalProperties:
                    type: string
            status:
              description: The state of the TenantGateway, as it was last observed.
              type: object
              properties:
                availableReplicas:
                  format: int32
                  type: integer
                ports:
                  type: array
                  items:
                    type: object
                    required:
                      - port
                    properties:
                      port:
                        format: int32
                        type: integer
                      name:
                        type: string
                      protocol:
                        type: string
                      appProtocol:
                        type: string
                      nodePort:
                        format: int32
                        type: integer
                      targetPort:
                        anyOf:
                          - type: integer
                          - type: string
                        x-kubernetes-int-or-string: true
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
