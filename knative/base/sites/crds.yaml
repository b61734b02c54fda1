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
          description: "A NodeUnit is a site: a set of Nodes that share labels, annotations and taints."
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: The members, and what is put on them.
              type: object
              properties:
                type:
                  default: edge
                  description: The kind of site, such as edge or cloud. It is only shown.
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
                      description: Ignored. Select by labels.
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
                      description: Labels for each member.
                    annotations:
                      type: object
                      additionalProperties:
                        type: string
                      description: Annotations for each member, up to 32 KiB.
                    taints:
                      description: Taints for each member.
                      type: array
                      items:
                        type: object
                        required:
                          - key
                          - effect
                        properties:
                          key:
                            description: The taint's key.
                            type: string
                          effect:
                            description: NoSchedule, PreferNoSchedule or NoExecute.
                            type: string
                          value:
                            description: The taint's value.
                            type: string
                          timeAdded:
                            format: date-time
                            description: Ignored.
                            type: string
                autonomyLevel:
                  default: L3
                  description: "L1 to L5. All work as L3: lull builds no K3s cluster."
                  type: string
                unitClusterInfo:
                  description: SuperEdge's settings for the unit's K3s cluster. They are kept, and unused.
                  type: object
                  properties:
                    parameters:
                      type: object
                      additionalProperties:
                        type: string
                      description: Its images and address ranges.
                    storageType:
                      description: Its database.
                      type: string
                unitCredentialConfigMapRef:
                  description: Where SuperEdge put the kubeconfig of the unit's K3s cluster. It is kept, and unused.
                  type: object
                  properties:
                    apiVersion:
                      description: The ConfigMap's API version.
                      type: string
                    fieldPath:
                      description: A field in the ConfigMap.
                      type: string
                    kind:
                      description: ConfigMap.
                      type: string
                    name:
                      description: The ConfigMap's name.
                      type: string
                    namespace:
                      description: The ConfigMap's namespace.
                      type: string
                    resourceVersion:
                      description: The ConfigMap's resource version.
                      type: string
                    uid:
                      description: The ConfigMap's uid.
                      type: string
            status:
              description: The state of the NodeUnit, as it was last observed.
              type: object
              properties:
                readyNodes:
                  description: The members that are Ready.
                  type: array
                  items:
                    type: string
                notReadyNodes:
                  description: The members that are not Ready.
                  type: array
                  items:
                    type: string
                readyRate:
                  description: The Ready members and all members, such as 2/3.
                  type: string
                unitClusterStatus:
                  description: SuperEdge's report on the unit's K3s cluster. lull does not watch that cluster, and removes the report.
                  type: object
                  properties:
                    addresses:
                      description: The addresses of its API server.
                      type: array
                      items:
                        type: object
                        properties:
                          host:
                            description: The host name or IP address.
                            type: string
                          path:
                            description: The URL's path.
                            type: string
                          port:
                            format: int32
                            description: The port.
                            type: integer
                          type:
                            description: The kind of address.
                            type: string
                    conditions:
                      description: Its conditions.
                      type: array
                      items:
                        type: object
                        properties:
                          lastProbeTime:
                            format: date-time
                            description: When it was last checked.
                            type: string
                          lastTransitionTime:
                            format: date-time
                            description: When its status last changed.
                            type: string
                          message:
                            description: The reason, as a sentence.
                            type: string
                          reason:
                            description: The reason, as one word.
                            type: string
                          status:
                            description: True, False or Unknown.
                            type: string
                          type:
                            description: The condition's name.
                            type: string
                    phase:
                      description: Its phase, such as Running or Failed.
                      type: string
                    resource:
                      description: Its resources.
                      type: object
                      properties:
                        allocatable:
                          type: object
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                          description: What Pods may use.
                        allocated:
                          type: object
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                          description: What Pods have requested.
                        capacity:
                          type: object
                          additionalProperties:
                            anyOf:
                              - type: integer
                              - type: string
                            x-kubernetes-int-or-string: true
                          description: What its Nodes have.
                    serviceCIDR:
                      description: The address range of its Services.
                      type: string
                    version:
                      description: Its Kubernetes version.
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
                takeover:
                  description: Present if SuperEdge ran this unit, until it is annotated lull.dev/takeover=accept.
                  type: object
                  properties:
                    heldNodes:
                      description: The Nodes that stay as SuperEdge left them, against lull's rules.
                      type: array
                      items:
                        type: string
                    heldItems:
                      description: The cordon and the NoExecute taints that SuperEdge had not set, and lull does not.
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
          description: "A NodeUnit is a site: a set of Nodes that share labels, annotations and taints."
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: The members, and what is put on them.
              type: object
              properties:
                type:
                  default: edge
                  description: The kind of site, such as edge or cloud. It is only shown.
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
                      description: Ignored. Select by labels.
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
                      description: Labels for each member.
                    annotations:
                      type: object
                      additionalProperties:
                        type: string
                      description: Annotations for each member, up to 32 KiB.
                    taints:
                      description: Taints for each member.
                      type: array
                      items:
                        type: object
                        required:
                          - key
                          - effect
                        properties:
                          key:
                            description: The taint's key.
                            type: string
                          effect:
                            description: NoSchedule, PreferNoSchedule or NoExecute.
                            type: string
                          value:
                            description: The taint's value.
                            type: string
                          timeAdded:
                            format: date-time
                            description: Ignored.
                            type: string
                taints:
                  description: Kept, and unused. Put taints in setnode.
                  type: array
                  items:
                    type: object
                    required:
                      - key
                      - effect
                    properties:
                      key:
                        description: The taint's key.
                        type: string
                      effect:
                        description: NoSchedule, PreferNoSchedule or NoExecute.
                        type: string
                      value:
                        description: The taint's value.
                        type: string
                      timeAdded:
                        format: date-time
                        description: Ignored.
                        type: string
            status:
              description: The state of the NodeUnit, as it was last observed.
              type: object
              properties:
                readynodes:
                  description: The members that are Ready.
                  type: array
                  items:
                    type: string
                notreadynodes:
                  description: The members that are not Ready.
                  type: array
                  items:
                    type: string
                readyrate:
                  description: The Ready members and all members, such as 2/3.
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
                takeover:
                  description: Present if SuperEdge ran this unit, until it is annotated lull.dev/takeover=accept.
                  type: object
                  properties:
                    heldNodes:
                      description: The Nodes that stay as SuperEdge left them, against lull's rules.
                      type: array
                      items:
                        type: string
                    heldItems:
                      description: The cordon and the NoExecute taints that SuperEdge had not set, and lull does not.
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
          description: A NodeGroup is a set of NodeUnits. Their Nodes get the label <group>=<unit>.
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: The members.
              type: object
              properties:
                selector:
                  description: Members by label. An empty selector matches every unit. It does not see groups' labels.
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
                      description: Ignored. Select by labels.
                workload:
                  description: Kept, and unused. To run a workload, use an EDeployment.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        description: The workload's name.
                        type: string
                      type:
                        description: The workload's kind.
                        type: string
                      selector:
                        description: The workload's labels.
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
                            description: Ignored. Select by labels.
                nodeUnits:
                  description: Members by name.
                  type: array
                  items:
                    type: string
                autoFindNodeKeys:
                  description: Each set of values of these Node labels gets a unit, which is a member.
                  type: array
                  items:
                    type: string
            status:
              description: The state of the NodeGroup, as it was last observed.
              type: object
              properties:
                nodeUnits:
                  description: The members.
                  type: array
                  items:
                    type: string
                unitNumber:
                  default: 0
                  description: The number of members.
                  type: integer
                heldUnits:
                  description: The units that stay in or out of the group as SuperEdge left them, against lull's rules.
                  type: array
                  items:
                    type: string
                workloadStatus:
                  description: Never filled.
                  type: array
                  items:
                    type: object
                    properties:
                      workloadName:
                        description: The workload's name.
                        type: string
                      readyUnit:
                        description: The units where it is ready.
                        type: array
                        items:
                          type: string
                      notReadyUnit:
                        description: The units where it is not ready.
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
          description: A NodeGroup is a set of NodeUnits. Their Nodes get the label <group>=<unit>.
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: The members.
              type: object
              properties:
                selector:
                  description: Members by label. An empty selector matches every unit. It does not see groups' labels.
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
                      description: Ignored. Select by labels.
                workload:
                  description: Kept, and unused. To run a workload, use an EDeployment.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        description: The workload's name.
                        type: string
                      type:
                        description: The workload's kind.
                        type: string
                      selector:
                        description: The workload's labels.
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
                            description: Ignored. Select by labels.
                nodeunits:
                  description: Members by name.
                  type: array
                  items:
                    type: string
                autofindnodekeys:
                  description: Each set of values of these Node labels gets a unit, which is a member.
                  type: array
                  items:
                    type: string
            status:
              description: The state of the NodeGroup, as it was last observed.
              type: object
              properties:
                nodeunits:
                  description: The members.
                  type: array
                  items:
                    type: string
                unitnumber:
                  default: 0
                  description: The number of members.
                  type: integer
                heldUnits:
                  description: The units that stay in or out of the group as SuperEdge left them, against lull's rules.
                  type: array
                  items:
                    type: string
                workloadstatus:
                  description: Never filled.
                  type: array
                  items:
                    type: object
                    properties:
                      workloadname:
                        description: The workload's name.
                        type: string
                      readyunit:
                        description: The units where it is ready.
                        type: array
                        items:
                          type: string
                      notreadyunit:
                        description: The units where it is not ready.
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
          description: An EDeployment runs one Deployment for each site, or for each Node.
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
              description: A Deployment's spec, and where to run it.
              type: object
              required:
                - selector
                - template
              properties:
                selector:
                  type: object
                  description: Selects the Pods, together with lull's labels for each target. It is immutable.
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
                  description: The Pod template of each Deployment. It takes every field of a Deployment's.
                  properties:
                    metadata:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: The Pods' metadata.
                      properties:
                        labels:
                          type: object
                          additionalProperties:
                            type: string
                          description: The Pods' labels. lull adds its own, and any that the selector needs.
                        annotations:
                          type: object
                          additionalProperties:
                            type: string
                          description: The Pods' annotations.
                    spec:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: The Pods' spec. For the fields that are not listed here, see kubectl explain pod.spec.
                      properties:
                        nodeSelector:
                          type: object
                          additionalProperties:
                            type: string
                          description: Without placement, each Node with these labels gets a Deployment.
                        containers:
                          description: The containers, as in a Pod.
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              name:
                                description: The name by which an override's images refer to it.
                                type: string
                              image:
                                description: The container's image.
                                type: string
                        initContainers:
                          description: The init containers, as in a Pod.
                          type: array
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              name:
                                description: The name by which an override's images refer to it.
                                type: string
                              image:
                                description: The container's image.
                                type: string
                replicas:
                  format: int32
                  description: The number of Pods for each target. Leave it out to let an autoscaler decide.
                  type: integer
                minReadySeconds:
                  format: int32
                  description: How long a Pod must be Ready before it is available.
                  type: integer
                paused:
                  description: Pauses each Deployment, and a staged rollout.
                  type: boolean
                progressDeadlineSeconds:
                  format: int32
                  description: How long a Deployment may make no progress before it has failed. 600 unless given.
                  type: integer
                revisionHistoryLimit:
                  format: int32
                  description: How many old ReplicaSets each Deployment keeps. 10 unless given.
                  type: integer
                strategy:
                  description: How each Deployment replaces its own Pods.
                  type: object
                  properties:
                    type:
                      description: RollingUpdate, the default, or Recreate.
                      type: string
                    rollingUpdate:
                      description: The bounds of a RollingUpdate.
                      type: object
                      properties:
                        maxSurge:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                          description: Pods above replicas, or a percent of it. 25% unless given.
                        maxUnavailable:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                          description: Pods below replicas, or a percent of it. 25% unless given.
                placement:
                  description: One Deployment for each of these sites. Without it, one for each Node that the template selects.
                  type: object
                  properties:
                    nodeUnits:
                      description: NodeUnits by name.
                      type: array
                      items:
                        type: string
                    nodeGroups:
                      description: NodeGroups, whose units all count.
                      type: array
                      items:
                        type: string
                overrides:
                  description: Changes for some of the targets. They apply in order.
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
                        description: The number of Pods for each of these targets.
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
                              description: The operation. add, replace and test also need the field value.
                            path:
                              description: A JSON Pointer into the template, such as /spec/priorityClassName.
                              type: string
                            from:
                              description: The JSON Pointer that move and copy read.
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
                  description: The Pods of all targets.
                  type: integer
                updatedReplicas:
                  format: int32
                  description: The Pods that have their Deployment's present template.
                  type: integer
                readyReplicas:
                  format: int32
                  description: The Pods that are Ready.
                  type: integer
                availableReplicas:
                  format: int32
                  description: The Pods that have been Ready for minReadySeconds.
                  type: integer
                unavailableReplicas:
                  format: int32
                  description: The Pods that are wanted and not available.
                  type: integer
                collisionCount:
                  format: int32
                  description: Never set.
                  type: integer
                mode:
                  type: string
                  enum:
                    - Site
                    - Node
                  description: Whether the targets are units or Nodes.
                targets:
                  description: Each unit or Node, with its Deployment.
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - deployment
                    properties:
                      name:
                        description: The unit or Node.
                        type: string
                      deployment:
                        description: The name of its Deployment.
                        type: string
                      generation:
                        format: int64
                        description: The child's generation when lull last wrote it.
                        type: integer
                      replicas:
                        format: int32
                        description: Its Pods.
                        type: integer
                      readyReplicas:
                        format: int32
                        description: Its Ready Pods.
                        type: integer
                      outdated:
                        description: In a staged rollout, it has yet to roll out the present template.
                        type: boolean
                      error:
                        description: Why lull cannot write its Deployment.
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
                heldNodes:
                  description: The Nodes that get no Deployment while they run SuperEdge's static Pods.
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
