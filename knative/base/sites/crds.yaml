# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodeunits.site.superedge.io
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: sites
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: site.superedge.io
  names:
    kind: NodeUnit
    listKind: NodeUnitList
    plural: nodeunits
    singular: nodeunit
    shortNames:
      - nu
    categories:
      - lull
  scope: Cluster
  preserveUnknownFields: false
  versions:
    - name: v1alpha2
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Type
          type: string
          jsonPath: .spec.type
        - name: Ready
          type: string
          jsonPath: .status.readyRate
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Deleting
          type: date
          jsonPath: .metadata.deletionTimestamp
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Problems
          type: string
          jsonPath: .status.conditions[?(@.reason=="NodeProblems")].message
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
              description: The desired state of the NodeUnit.
              type: object
              properties:
                type:
                  default: edge
                  description: Only shown.
                  type: string
                nodes:
                  description: Members by name.
                  type: array
                  items:
                    type: string
                selector:
                  description: Members by label. An empty selector matches no Node.
                  type: object
                  properties:
                    matchLabels:
                      type: object
                      additionalProperties:
                        type: string
                      description: Labels that an object must all have, with these values.
                    matchExpressions:
                      description: Tests that an object's labels must all pass.
                      type: array
                      items:
                        type: object
                        required:
                          - key
                          - operator
                        properties:
                          key:
                            description: The label's key.
                            type: string
                          operator:
                            type: string
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                            description: How the label is tested.
                          values:
                            description: At least one value for In and NotIn, and none for the others.
                            type: array
                            items:
                              type: string
                    annotations:
                      type: object
                      additionalProperties:
                        type: string
                      description: Ignored.
                unschedulable:
                  default: false
                  description: Cordons the members.
                  type: boolean
                setNode:
                  description: Put on each member, where no other writer has the key, and taken off when it leaves.
                  type: object
                  properties:
                    labels:
                      type: object
                      additionalProperties:
                        type: string
                    annotations:
                      type: object
                      additionalProperties:
                        type: string
                    taints:
                      type: array
                      items:
                        type: object
                        required:
                          - key
                          - effect
                        properties:
                          key:
                            type: string
                          effect:
                            type: string
                          value:
                            type: string
                          timeAdded:
                            format: date-time
                            type: string
                autonomyLevel:
                  default: L3
                  description: L1 to L5. L4 and L5 work as L3.
                  type: string
                unitClusterInfo:
                  description: Kept, and unused.
                  type: object
                  properties:
                    parameters:
                      type: object
                      additionalProperties:
                        type: string
                    storageType:
                      type: string
                unitCredentialConfigMapRef:
                  description: Kept, and unused.
                  type: object
                  properties:
                    apiVersion:
                      type: string
                    fieldPath:
                      type: string
                    kind:
                      type: string
                    name:
                      type: string
                    namespace:
                      type: string
                    resourceVersion:
                      type: string
                    uid:
                      type: string
            status:
              description: The state of the NodeUnit, as it was last observed.
              type: object
              properties:
                readyNodes:
                  type: array
                  items:
                    type: string
                notReadyNodes:
                  type: array
                  items:
                    type: string
                readyRate:
                  type: string
                unitClusterStatus:
                  description: Kept, and unused.
                  type: object
                  properties:
                    addresses:
                      type: array
                      items:
                        type: object
                        properties:
                          host:
                            type: string
                          path:
                            type: string
                          port:
                            format: int32
                            type: integer
                          type:
                            type: string
                    conditions:
                      type: array
                      items:
                        type: object
                        properties:
                          lastProbeTime:
                            format: date-time
                            type: string
                          lastTransitionTime:
                            format: date-time
                            type: string
                          message:
                            type: string
                          reason:
                            type: string
                          status:
                            type: string
                          type:
                            type: string
                    phase:
                      type: string
                    resource:
                      type: object
                      properties:
                        allocatable:
                          type: object
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                        allocated:
                          type: object
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                        capacity:
                          type: object
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                    serviceCIDR:
                      type: string
                    version:
                      type: string
                applied:
                  description: The items that lull may change or remove for this unit.
                  type: array
                  items:
                    type: string
                conflictNodes:
                  description: Members on which an item has another writer's value.
                  type: array
                  items:
                    type: string
                missingNodes:
                  description: The names in spec.nodes that no Node has.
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
    - name: v1alpha1
      served: true
      storage: false
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Type
          type: string
          jsonPath: .spec.type
        - name: Ready
          type: string
          jsonPath: .status.readyrate
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Deleting
          type: date
          jsonPath: .metadata.deletionTimestamp
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Problems
          type: string
          jsonPath: .status.conditions[?(@.reason=="NodeProblems")].message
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
              description: The desired state of the NodeUnit.
              type: object
              properties:
                type:
                  default: edge
                  description: Only shown.
                  type: string
                nodes:
                  description: Members by name.
                  type: array
                  items:
                    type: string
                selector:
                  description: Members by label. An empty selector matches no Node.
                  type: object
                  properties:
                    matchLabels:
                      type: object
                      additionalProperties:
                        type: string
                      description: Labels that an object must all have, with these values.
                    matchExpressions:
                      description: Tests that an object's labels must all pass.
                      type: array
                      items:
                        type: object
                        required:
                          - key
                          - operator
                        properties:
                          key:
                            description: The label's key.
                            type: string
                          operator:
                            type: string
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                            description: How the label is tested.
                          values:
                            description: At least one value for In and NotIn, and none for the others.
                            type: array
                            items:
                              type: string
                    annotations:
                      type: object
                      additionalProperties:
                        type: string
                      description: Ignored.
                unschedulable:
                  default: false
                  description: Cordons the members.
                  type: boolean
                setnode:
                  description: Put on each member, where no other writer has the key, and taken off when it leaves.
                  type: object
                  properties:
                    labels:
                      type: object
                      additionalProperties:
                        type: string
                    annotations:
                      type: object
                      additionalProperties:
                        type: string
                    taints:
                      type: array
                      items:
                        type: object
                        required:
                          - key
                          - effect
                        properties:
                          key:
                            type: string
                          effect:
                            type: string
                          value:
                            type: string
                          timeAdded:
                            format: date-time
                            type: string
                taints:
                  type: array
                  items:
                    type: object
                    required:
                      - key
                      - effect
                    properties:
                      key:
                        type: string
                      effect:
                        type: string
                      value:
                        type: string
                      timeAdded:
                        format: date-time
                        type: string
                  description: Kept, and unused.
            status:
              description: The state of the NodeUnit, as it was last observed.
              type: object
              properties:
                readynodes:
                  type: array
                  items:
                    type: string
                notreadynodes:
                  type: array
                  items:
                    type: string
                readyrate:
                  type: string
                applied:
                  description: The items that lull may change or remove for this unit.
                  type: array
                  items:
                    type: string
                conflictNodes:
                  description: Members on which an item has another writer's value.
                  type: array
                  items:
                    type: string
                missingNodes:
                  description: The names in spec.nodes that no Node has.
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
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions:
        - v1
      clientConfig:
        service:
          namespace: lull-system
          name: admission
          path: /convert
          port: 443
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodegroups.site.superedge.io
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: sites
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: site.superedge.io
  names:
    kind: NodeGroup
    listKind: NodeGroupList
    plural: nodegroups
    singular: nodegroup
    shortNames:
      - ng
    categories:
      - all
      - lull
  scope: Cluster
  preserveUnknownFields: false
  versions:
    - name: v1alpha2
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Units
          type: integer
          jsonPath: .status.unitNumber
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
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
              description: The desired state of the NodeGroup.
              type: object
              properties:
                selector:
                  description: Members by label. An empty selector matches every unit.
                  type: object
                  properties:
                    matchLabels:
                      type: object
                      additionalProperties:
                        type: string
                      description: Labels that an object must all have, with these values.
                    matchExpressions:
                      description: Tests that an object's labels must all pass.
                      type: array
                      items:
                        type: object
                        required:
                          - key
                          - operator
                        properties:
                          key:
                            description: The label's key.
                            type: string
                          operator:
                            type: string
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                            description: How the label is tested.
                          values:
                            description: At least one value for In and NotIn, and none for the others.
                            type: array
                            items:
                              type: string
                    annotations:
                      type: object
                      additionalProperties:
                        type: string
                      description: Ignored.
                workload:
                  description: Only stored.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      type:
                        type: string
                      selector:
                        description: Only stored.
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that an object must all have, with these values.
                          matchExpressions:
                            description: Tests that an object's labels must all pass.
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  description: The label's key.
                                  type: string
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label is tested.
                                values:
                                  description: At least one value for In and NotIn, and none for the others.
                                  type: array
                                  items:
                                    type: string
                          annotations:
                            type: object
                            additionalProperties:
                              type: string
                            description: Ignored.
                nodeUnits:
                  description: Members by name.
                  type: array
                  items:
                    type: string
                autoFindNodeKeys:
                  description: Each set of values of these Node labels gets a unit.
                  type: array
                  items:
                    type: string
            status:
              description: The state of the NodeGroup, as it was last observed.
              type: object
              properties:
                nodeUnits:
                  type: array
                  items:
                    type: string
                unitNumber:
                  default: 0
                  type: integer
                workloadStatus:
                  type: array
                  items:
                    type: object
                    properties:
                      workloadName:
                        type: string
                      readyUnit:
                        type: array
                        items:
                          type: string
                      notReadyUnit:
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
    - name: v1alpha1
      served: true
      storage: false
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Units
          type: integer
          jsonPath: .status.unitnumber
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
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
              description: The desired state of the NodeGroup.
              type: object
              properties:
                selector:
                  description: Members by label. An empty selector matches every unit.
                  type: object
                  properties:
                    matchLabels:
                      type: object
                      additionalProperties:
                        type: string
                      description: Labels that an object must all have, with these values.
                    matchExpressions:
                      description: Tests that an object's labels must all pass.
                      type: array
                      items:
                        type: object
                        required:
                          - key
                          - operator
                        properties:
                          key:
                            description: The label's key.
                            type: string
                          operator:
                            type: string
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                            description: How the label is tested.
                          values:
                            description: At least one value for In and NotIn, and none for the others.
                            type: array
                            items:
                              type: string
                    annotations:
                      type: object
                      additionalProperties:
                        type: string
                      description: Ignored.
                workload:
                  description: Only stored.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      type:
                        type: string
                      selector:
                        description: Only stored.
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                            description: Labels that an object must all have, with these values.
                          matchExpressions:
                            description: Tests that an object's labels must all pass.
                            type: array
                            items:
                              type: object
                              required:
                                - key
                                - operator
                              properties:
                                key:
                                  description: The label's key.
                                  type: string
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label is tested.
                                values:
                                  description: At least one value for In and NotIn, and none for the others.
                                  type: array
                                  items:
                                    type: string
                          annotations:
                            type: object
                            additionalProperties:
                              type: string
                            description: Ignored.
                nodeunits:
                  description: Members by name.
                  type: array
                  items:
                    type: string
                autofindnodekeys:
                  description: Each set of values of these Node labels gets a unit.
                  type: array
                  items:
                    type: string
            status:
              description: The state of the NodeGroup, as it was last observed.
              type: object
              properties:
                nodeunits:
                  type: array
                  items:
                    type: string
                unitnumber:
                  default: 0
                  type: integer
                workloadstatus:
                  type: array
                  items:
                    type: object
                    properties:
                      workloadname:
                        type: string
                      readyunit:
                        type: array
                        items:
                          type: string
                      notreadyunit:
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
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions:
        - v1
      clientConfig:
        service:
          namespace: lull-system
          name: admission
          path: /convert
          port: 443
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: edeployments.apps.superedge.io
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: sites
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: apps.superedge.io
  names:
    kind: EDeployment
    listKind: EDeploymentList
    plural: edeployments
    singular: edeployment
    shortNames:
      - edeploy
    categories:
      - lull
  scope: Namespaced
  preserveUnknownFields: false
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: integer
          jsonPath: .status.readyReplicas
        - name: Up-to-date
          type: integer
          jsonPath: .status.updatedReplicas
        - name: Available
          type: integer
          jsonPath: .status.availableReplicas
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Mode
          type: string
          jsonPath: .status.mode
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Offline
          type: string
          jsonPath: .status.offlineSites
          priority: 1
      selectableFields:
        - jsonPath: .status.mode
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
              description: The desired state of the EDeployment.
              type: object
              required:
                - selector
                - template
              properties:
                selector:
                  type: object
                  description: Selects objects by label.
                  properties:
                    matchLabels:
                      type: object
                      additionalProperties:
                        type: string
                      description: Labels that an object must all have, with these values.
                    matchExpressions:
                      description: Tests that an object's labels must all pass.
                      type: array
                      items:
                        type: object
                        required:
                          - key
                          - operator
                        properties:
                          key:
                            description: The label's key.
                            type: string
                          operator:
                            type: string
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                            description: How the label is tested.
                          values:
                            description: At least one value for In and NotIn, and none for the others.
                            type: array
                            items:
                              type: string
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: is immutable
                template:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  description: A Pod template.
                  properties:
                    metadata:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        labels:
                          type: object
                          additionalProperties:
                            type: string
                        annotations:
                          type: object
                          additionalProperties:
                            type: string
                    spec:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        nodeSelector:
                          type: object
                          additionalProperties:
                            type: string
                        containers:
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              name:
                                type: string
                              image:
                                type: string
                        initContainers:
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              name:
                                type: string
                              image:
                                type: string
                replicas:
                  format: int32
                  description: For each target. Leave it out to let an autoscaler decide.
                  type: integer
                minReadySeconds:
                  format: int32
                  type: integer
                paused:
                  type: boolean
                progressDeadlineSeconds:
                  format: int32
                  type: integer
                revisionHistoryLimit:
                  format: int32
                  type: integer
                strategy:
                  type: object
                  properties:
                    type:
                      type: string
                    rollingUpdate:
                      type: object
                      properties:
                        maxSurge:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                        maxUnavailable:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                placement:
                  description: One Deployment for each of these sites. Without it, one for each Node that the template selects.
                  type: object
                  properties:
                    nodeUnits:
                      type: array
                      items:
                        type: string
                    nodeGroups:
                      type: array
                      items:
                        type: string
                overrides:
                  description: Applied in order.
                  type: array
                  items:
                    type: object
                    properties:
                      targets:
                        description: The units or Nodes that this applies to.
                        type: array
                        items:
                          type: string
                      replicas:
                        format: int32
                        type: integer
                      images:
                        type: object
                        additionalProperties:
                          type: string
                        description: Images by container name.
                      patch:
                        maxItems: 100
                        description: A JSON Patch on the template.
                        type: array
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          required:
                            - op
                            - path
                          properties:
                            op:
                              type: string
                              enum:
                                - add
                                - remove
                                - replace
                                - move
                                - copy
                                - test
                            path:
                              type: string
                            from:
                              type: string
                rollout:
                  description: Upgrades in stages, and stops at a failure. Without it, all are upgraded at once.
                  type: object
                  properties:
                    maxUnavailable:
                      anyOf:
                        - type: integer
                        - type: string
                      x-kubernetes-int-or-string: true
                      description: "How many may be upgraded and not yet ready: a number, or a percent rounded down. At least 1."
                    timeoutSeconds:
                      format: int32
                      description: How long each may take to become ready. 600, unless given.
                      type: integer
                    onFailure:
                      type: string
                      enum:
                        - Halt
                        - Rollback
                      description: Halt, the default, stops the rest. Rollback also undoes the upgrade that failed.
            status:
              description: The state of the EDeployment, as it was last observed.
              type: object
              properties:
                replicas:
                  format: int32
                  type: integer
                updatedReplicas:
                  format: int32
                  type: integer
                readyReplicas:
                  format: int32
                  type: integer
                availableReplicas:
                  format: int32
                  type: integer
                unavailableReplicas:
                  format: int32
                  type: integer
                collisionCount:
                  format: int32
                  type: integer
                mode:
                  type: string
                  enum:
                    - Site
                    - Node
                targets:
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - deployment
                    properties:
                      name:
                        type: string
                      deployment:
                        type: string
                      generation:
                        format: int64
                        description: The child's generation when lull last wrote it.
                        type: integer
                      replicas:
                        format: int32
                        type: integer
                      readyReplicas:
                        format: int32
                        type: integer
                      outdated:
                        description: In a staged rollout, it has yet to roll out the present template.
                        type: boolean
                      error:
                        type: string
                formerDeployments:
                  description: Children whose unit or Node is no longer a target.
                  type: array
                  items:
                    type: string
                offlineSites:
                  description: The targets with no Ready Node, which a rollout passes over.
                  type: array
                  items:
                    type: string
                rollout:
                  type: object
                  additionalProperties:
                    type: object
                    required:
                      - phase
                      - ticket
                      - generation
                      - target
                      - since
                    properties:
                      phase:
                        type: string
                        enum:
                          - Waiting
                          - Upgrading
                          - Failed
                          - RolledBack
                        description: Failed and RolledBack halt the rest.
                      ticket:
                        description: It changes with the phase, which cancels the writes of older passes.
                        type: string
                      generation:
                        description: The generation that the turn is for.
                        type: integer
                      target:
                        description: A hash of what the member is upgraded to.
                        type: string
                      since:
                        format: date-time
                        description: When the phase began.
                        type: string
                      failure:
                        description: Why the upgrade failed.
                        type: string
                  description: The members whose turn it is in the rollout, by name.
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
