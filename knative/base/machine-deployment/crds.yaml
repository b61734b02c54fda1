# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: machinedeployments.cluster.k8s.io
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: machine-deployment
  annotations:
    api-approved.kubernetes.io: unapproved, legacy API
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: cluster.k8s.io
  names:
    kind: MachineDeployment
    listKind: MachineDeploymentList
    plural: machinedeployments
    singular: machinedeployment
    shortNames:
      - md
    categories:
      - lull
  scope: Namespaced
  preserveUnknownFields: false
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
        scale:
          specReplicasPath: .spec.replicas
          statusReplicasPath: .status.replicas
          labelSelectorPath: .status.labelSelector
      additionalPrinterColumns:
        - name: Replicas
          type: integer
          jsonPath: .spec.replicas
        - name: Available-Replicas
          type: integer
          jsonPath: .status.availableReplicas
        - name: Provider
          type: string
          jsonPath: .spec.template.spec.providerSpec.value.cloudProvider
        - name: OS
          type: string
          jsonPath: .spec.template.spec.providerSpec.value.operatingSystem
        - name: Kubelet
          type: string
          jsonPath: .spec.template.spec.versions.kubelet
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Up-To-Date
          type: integer
          jsonPath: .status.updatedReplicas
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Deleted
          type: date
          jsonPath: .metadata.deletionTimestamp
          priority: 1
      schema:
        openAPIV3Schema:
          description: A MachineDeployment keeps a number of Machines, and rolls them to a new template through MachineSets.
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
              description: The desired state of the MachineDeployment.
              type: object
              required:
                - selector
                - template
              properties:
                replicas:
                  format: int32
                  minimum: 0
                  description: The number of Machines. If absent, lull sets it to the present size, within the autoscaler's annotations, or else to 1.
                  type: integer
                minReadySeconds:
                  format: int32
                  minimum: 0
                  default: 0
                  description: How long a Machine's Node must be Ready before the Machine is available.
                  type: integer
                selector:
                  type: object
                  description: Selects the Machines. It is immutable, not empty, and must match the template's labels.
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
                  description: The metadata.labels, metadata.annotations and spec of each Machine. See kubectl explain machine.spec.
                strategy:
                  description: How Machines are replaced when the template changes.
                  type: object
                  properties:
                    type:
                      type: string
                      enum:
                        - RollingUpdate
                        - Recreate
                        - OnDelete
                        - ""
                      description: RollingUpdate, the default, replaces a few Machines at a time, Recreate all at once, and OnDelete those that you delete.
                    rollingUpdate:
                      description: The bounds of a RollingUpdate.
                      type: object
                      properties:
                        maxSurge:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                          description: Machines above replicas, or a percent of it. 1 unless given.
                        maxUnavailable:
                          anyOf:
                            - type: integer
                            - type: string
                          x-kubernetes-int-or-string: true
                          description: Machines below replicas, or a percent of it. 0 unless given.
                        deletePolicy:
                          type: string
                          enum:
                            - Random
                            - Newest
                            - Oldest
                          description: Copied to every MachineSet.
                revisionHistoryLimit:
                  format: int32
                  minimum: 0
                  default: 1
                  description: How many empty old MachineSets are kept for a rollback.
                  type: integer
                progressDeadlineSeconds:
                  format: int32
                  minimum: 0
                  default: 600
                  description: How long a rollout may make no progress, beyond minReadySeconds, before it is reported as failed.
                  type: integer
                paused:
                  default: false
                  description: Stops rollouts, but not scaling.
                  type: boolean
            status:
              description: The state of the MachineDeployment, as it was last observed.
              type: object
              properties:
                replicas:
                  format: int32
                  description: The Machines that are not terminating.
                  type: integer
                readyReplicas:
                  format: int32
                  description: The Machines whose Node is Ready.
                  type: integer
                availableReplicas:
                  format: int32
                  description: The Machines whose Node has been Ready for minReadySeconds.
                  type: integer
                terminatingReplicas:
                  format: int32
                  description: The Machines that are being deleted.
                  type: integer
                labelSelector:
                  description: spec.selector as text, for the scale subresource.
                  type: string
                awaitingNodes:
                  description: Whether changes to Nodes wake the controller.
                  type: boolean
                claim:
                  description: The Machines that lull is about to create and delete.
                  type: object
                  required:
                    - id
                    - at
                    - create
                    - delete
                  properties:
                    id:
                      description: Tells this claim from earlier and later ones.
                      type: string
                    at:
                      format: date-time
                      description: When the claim was made. It expires after 60 s.
                      type: string
                    create:
                      description: The Machines to create.
                      type: array
                      items:
                        type: object
                        required:
                          - name
                          - setUid
                        properties:
                          name:
                            description: The Machine's name.
                            type: string
                          setUid:
                            description: The uid of its MachineSet.
                            type: string
                    delete:
                      description: The Machines to delete.
                      type: array
                      items:
                        type: object
                        required:
                          - name
                          - uid
                        properties:
                          name:
                            description: The Machine's name.
                            type: string
                          uid:
                            description: The Machine's uid.
                            type: string
                desiredReplicas:
                  format: int32
                  description: The last spec.replicas that lull saw, which stays if that field is removed.
                  type: integer
                heldMachines:
                  description: New Machines that are outside their MachineSet's selector. While one is, that set creates no other.
                  type: array
                  items:
                    type: object
                    required:
                      - uid
                      - setUid
                    properties:
                      uid:
                        description: The Machine's uid.
                        type: string
                      setUid:
                        description: The uid of its MachineSet.
                        type: string
                      unowned:
                        description: Whether it has lost its owner reference too.
                        type: boolean
                firstReleaseTime:
                  format: date-time
                  description: For a day from then, a relabelled Machine that was created since is held instead of released.
                  type: string
                updatedReplicas:
                  format: int32
                  description: The Machines that have the present template.
                  type: integer
                unavailableReplicas:
                  format: int32
                  description: The Machines that the MachineSets ask for, and that are not available.
                  type: integer
                lastProgressTime:
                  format: date-time
                  description: When the rollout last made progress.
                  type: string
                healing:
                  description: What lull remembers in order to replace dead Machines.
                  type: object
                  properties:
                    goneNodes:
                      description: The Machines whose Node is gone.
                      type: array
                      items:
                        type: object
                        required:
                          - uid
                          - since
                        properties:
                          uid:
                            description: The Machine's uid.
                            type: string
                          since:
                            format: date-time
                            description: When lull first saw that the Node was gone.
                            type: string
                    isOverLimit:
                      description: Whether too many Machines are not ready for any to be replaced.
                      type: boolean
                    resumedAt:
                      format: date-time
                      description: When few enough were not ready again. No Node counts as not ready for longer than since then.
                      type: string
                    series:
                      description: The Machines that were replaced since the pool was last at rest for an hour.
                      type: object
                      required:
                        - since
                        - lastAt
                        - lastUid
                        - failures
                      properties:
                        since:
                          format: date-time
                          description: When the first was replaced. A Machine that is younger is a replacement.
                          type: string
                        lastAt:
                          format: date-time
                          description: When the last was replaced.
                          type: string
                        lastUid:
                          description: The uid of the last.
                          type: string
                        failures:
                          format: int32
                          description: How many of them were replacements themselves.
                          type: integer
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
  name: machinesets.cluster.k8s.io
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: machine-deployment
  annotations:
    api-approved.kubernetes.io: unapproved, legacy API
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: cluster.k8s.io
  names:
    kind: MachineSet
    listKind: MachineSetList
    plural: machinesets
    singular: machineset
    shortNames:
      - ms
    categories:
      - lull
  scope: Namespaced
  preserveUnknownFields: false
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
        scale:
          specReplicasPath: .spec.replicas
          statusReplicasPath: .status.replicas
          labelSelectorPath: .status.labelSelector
      additionalPrinterColumns:
        - name: Replicas
          type: integer
          jsonPath: .spec.replicas
        - name: Available-Replicas
          type: integer
          jsonPath: .status.availableReplicas
        - name: Provider
          type: string
          jsonPath: .spec.template.spec.providerSpec.value.cloudProvider
        - name: OS
          type: string
          jsonPath: .spec.template.spec.providerSpec.value.operatingSystem
        - name: MachineDeployment
          type: string
          jsonPath: .metadata.ownerReferences[0].name
        - name: Kubelet
          type: string
          jsonPath: .spec.template.spec.versions.kubelet
        - name: Revision
          type: string
          jsonPath: .metadata.annotations.machinedeployment\.clusters\.k8s\.io/revision
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Deleted
          type: date
          jsonPath: .metadata.deletionTimestamp
          priority: 1
      schema:
        openAPIV3Schema:
          description: A MachineSet keeps a number of Machines of one template. A MachineDeployment has one for each revision.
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
              description: The desired state of the MachineSet.
              type: object
              required:
                - selector
                - template
              properties:
                replicas:
                  format: int32
                  minimum: 0
                  description: The number of Machines. If absent, lull sets it to the present size, within the autoscaler's annotations, or else to 1.
                  type: integer
                minReadySeconds:
                  format: int32
                  minimum: 0
                  default: 0
                  description: How long a Machine's Node must be Ready before the Machine is available.
                  type: integer
                selector:
                  type: object
                  description: Selects the Machines. It is immutable, not empty, and must match the template's labels.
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
                  description: The metadata.labels, metadata.annotations and spec of each Machine. See kubectl explain machine.spec.
                deletePolicy:
                  type: string
                  enum:
                    - Random
                    - Newest
                    - Oldest
                    - ""
                  default: Random
                  description: Which Machines a scale-down takes, after those that are marked, have failed or are not available.
            status:
              description: The state of the MachineSet, as it was last observed.
              type: object
              properties:
                replicas:
                  format: int32
                  description: The Machines that are not terminating.
                  type: integer
                readyReplicas:
                  format: int32
                  description: The Machines whose Node is Ready.
                  type: integer
                availableReplicas:
                  format: int32
                  description: The Machines whose Node has been Ready for minReadySeconds.
                  type: integer
                terminatingReplicas:
                  format: int32
                  description: The Machines that are being deleted.
                  type: integer
                labelSelector:
                  description: spec.selector as text, for the scale subresource.
                  type: string
                awaitingNodes:
                  description: Whether changes to Nodes wake the controller.
                  type: boolean
                claim:
                  description: The Machines that lull is about to create and delete.
                  type: object
                  required:
                    - id
                    - at
                    - create
                    - delete
                  properties:
                    id:
                      description: Tells this claim from earlier and later ones.
                      type: string
                    at:
                      format: date-time
                      description: When the claim was made. It expires after 60 s.
                      type: string
                    create:
                      description: The Machines to create.
                      type: array
                      items:
                        type: object
                        required:
                          - name
                          - setUid
                        properties:
                          name:
                            description: The Machine's name.
                            type: string
                          setUid:
                            description: The uid of its MachineSet.
                            type: string
                    delete:
                      description: The Machines to delete.
                      type: array
                      items:
                        type: object
                        required:
                          - name
                          - uid
                        properties:
                          name:
                            description: The Machine's name.
                            type: string
                          uid:
                            description: The Machine's uid.
                            type: string
                desiredReplicas:
                  format: int32
                  description: The last spec.replicas that lull saw, which stays if that field is removed.
                  type: integer
                heldMachines:
                  description: New Machines that are outside their MachineSet's selector. While one is, that set creates no other.
                  type: array
                  items:
                    type: object
                    required:
                      - uid
                      - setUid
                    properties:
                      uid:
                        description: The Machine's uid.
                        type: string
                      setUid:
                        description: The uid of its MachineSet.
                        type: string
                      unowned:
                        description: Whether it has lost its owner reference too.
                        type: boolean
                firstReleaseTime:
                  format: date-time
                  description: For a day from then, a relabelled Machine that was created since is held instead of released.
                  type: string
                fullyLabeledReplicas:
                  format: int32
                  description: The Machines that have all of the template's labels.
                  type: integer
                errorReason:
                  description: InvalidConfiguration while the spec is invalid.
                  type: string
                errorMessage:
                  description: What is wrong with the spec.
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
  name: machines.cluster.k8s.io
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: machine-deployment
  annotations:
    api-approved.kubernetes.io: unapproved, legacy API
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: cluster.k8s.io
  names:
    kind: Machine
    listKind: MachineList
    plural: machines
    singular: machine
    shortNames:
      - ma
    categories:
      - lull
  scope: Namespaced
  preserveUnknownFields: false
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Provider
          type: string
          jsonPath: .spec.providerSpec.value.cloudProvider
        - name: OS
          type: string
          jsonPath: .spec.providerSpec.value.operatingSystem
        - name: Node
          type: string
          jsonPath: .status.nodeRef.name
        - name: Kubelet
          type: string
          jsonPath: .spec.versions.kubelet
        - name: Address
          type: string
          jsonPath: .status.addresses[0].address
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Deleted
          type: date
          jsonPath: .metadata.deletionTimestamp
          priority: 1
      schema:
        openAPIV3Schema:
          description: A Machine is one server. lull creates and deletes it, and a provider's controller turns it into a Node.
          x-kubernetes-preserve-unknown-fields: true
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: The server that the provider is to make. Kubermatic reads providerSpec.value, versions.kubelet, and the Node's metadata and taints.
              type: object
              x-kubernetes-preserve-unknown-fields: true
            status:
              description: The provider's report. lull goes by nodeRef.name, errorReason and errorMessage.
              type: object
              x-kubernetes-preserve-unknown-fields: true
