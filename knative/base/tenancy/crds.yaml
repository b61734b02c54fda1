# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: controllers.multitenancy.dev
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenancy
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: multitenancy.dev
  names:
    kind: Controller
    listKind: ControllerList
    plural: controllers
    singular: controller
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
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Tenancies
          type: integer
          jsonPath: .status.tenancyCount
        - name: Updated
          type: integer
          jsonPath: .status.updatedCount
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A Controller installs Helm charts in tenants' namespaces, and upgrades, repairs and prunes their objects.
          type: object
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: The namespaces that are tenancies, and the charts that each one gets.
              type: object
              properties:
                tenancies:
                  description: The namespaces, each with its charts. [] removes them all.
                  type: array
                  items:
                    type: object
                    required:
                      - namespace
                    properties:
                      namespace:
                        description: The tenancy's namespace. Entries with the same one merge.
                        type: string
                      createNamespace:
                        description: False waits for the namespace. True, unless given.
                        type: boolean
                      suspend:
                        description: True stops every write to the tenancy. Its status goes on.
                        type: boolean
                      charts:
                        description: Its own charts, and what it changes in spec.charts.
                        type: array
                        items:
                          type: object
                          required:
                            - chartName
                          properties:
                            chartName:
                              description: "The chart's name: its folder under CHART_HOME, or its name in a repository."
                              type: string
                            releaseName:
                              description: The release's name. The tenancy's namespace, unless given.
                              type: string
                            settings:
                              description: Each is a --set-string. They override values.
                              type: array
                              items:
                                type: object
                                required:
                                  - key
                                  - value
                                properties:
                                  key:
                                    description: The value's path, such as image.tag. An empty key is ignored.
                                    type: string
                                  value:
                                    description: "The value, as text. Helm's syntax holds: {a,b} is a list, and \\, is a comma."
                                    type: string
                            values:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                              description: The chart's values, as in a values.yaml.
                            valuesFrom:
                              description: Further values. They merge in order, and values overrides them.
                              type: array
                              items:
                                type: object
                                required:
                                  - kind
                                  - name
                                properties:
                                  kind:
                                    type: string
                                    enum:
                                      - Secret
                                      - ConfigMap
                                    description: The kind of the object.
                                  name:
                                    description: The name of the object, which is beside the Controller.
                                    type: string
                                  key:
                                    description: The key that has the values. values.yaml, unless given.
                                    type: string
                                  targetPath:
                                    description: Sets this one value, such as a.b[0].c, to the key's text.
                                    type: string
                                  optional:
                                    description: True skips the entry if the object or its key is missing.
                                    type: boolean
                            source:
                              description: Where the chart is. Without it, the directory chartName under CHART_HOME.
                              type: object
                              properties:
                                configMap:
                                  description: A ConfigMap beside the Controller, with the key chart.tgz, or a key for each file with __ for /.
                                  type: object
                                  required:
                                    - name
                                  properties:
                                    name:
                                      description: The ConfigMap's name.
                                      type: string
                                repository:
                                  description: A Helm repository, or an oci:// registry, to pull the chart from.
                                  type: object
                                  required:
                                    - url
                                    - version
                                  properties:
                                    url:
                                      description: The repository's URL, which must lie under one in LULL_CHART_REPOSITORIES.
                                      type: string
                                    version:
                                      description: The chart's exact version. A range is refused.
                                      type: string
                                    secretRef:
                                      description: A Secret beside the Controller, with username and password or .dockerconfigjson, and maybe ca.crt.
                                      type: object
                                      required:
                                        - name
                                      properties:
                                        name:
                                          description: The Secret's name.
                                          type: string
                            crds:
                              type: string
                              enum:
                                - Skip
                                - Create
                                - CreateReplace
                              description: What to do with the chart's crds folder. Skip, unless given. CRDs are never deleted.
                            namespacePolicy:
                              type: string
                              enum:
                                - Override
                                - Preserve
                              description: Preserve leaves each object in the namespace that its template names. Override, unless given.
                            dependsOn:
                              description: Release names in the same tenancy that must be ready before each new revision.
                              type: array
                              items:
                                type: string
                            deletionPolicy:
                              type: string
                              enum:
                                - Delete
                                - Orphan
                              description: What removing this entry, or the Controller, does to the release. Delete, unless given.
                namespaceSelector:
                  type: object
                  description: Existing namespaces that are tenancies too. They are never created or deleted.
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
                charts:
                  description: Charts for every tenancy.
                  type: array
                  items:
                    type: object
                    required:
                      - chartName
                    properties:
                      chartName:
                        description: "The chart's name: its folder under CHART_HOME, or its name in a repository."
                        type: string
                      releaseName:
                        description: The release's name. The tenancy's namespace, unless given.
                        type: string
                      settings:
                        description: Each is a --set-string. They override values.
                        type: array
                        items:
                          type: object
                          required:
                            - key
                            - value
                          properties:
                            key:
                              description: The value's path, such as image.tag. An empty key is ignored.
                              type: string
                            value:
                              description: "The value, as text. Helm's syntax holds: {a,b} is a list, and \\, is a comma."
                              type: string
                      values:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        description: The chart's values, as in a values.yaml.
                      valuesFrom:
                        description: Further values. They merge in order, and values overrides them.
                        type: array
                        items:
                          type: object
                          required:
                            - kind
                            - name
                          properties:
                            kind:
                              type: string
                              enum:
                                - Secret
                                - ConfigMap
                              description: The kind of the object.
                            name:
                              description: The name of the object, which is beside the Controller.
                              type: string
                            key:
                              description: The key that has the values. values.yaml, unless given.
                              type: string
                            targetPath:
                              description: Sets this one value, such as a.b[0].c, to the key's text.
                              type: string
                            optional:
                              description: True skips the entry if the object or its key is missing.
                              type: boolean
                      source:
                        description: Where the chart is. Without it, the directory chartName under CHART_HOME.
                        type: object
                        properties:
                          configMap:
                            description: A ConfigMap beside the Controller, with the key chart.tgz, or a key for each file with __ for /.
                            type: object
                            required:
                              - name
                            properties:
                              name:
                                description: The ConfigMap's name.
                                type: string
                          repository:
                            description: A Helm repository, or an oci:// registry, to pull the chart from.
                            type: object
                            required:
                              - url
                              - version
                            properties:
                              url:
                                description: The repository's URL, which must lie under one in LULL_CHART_REPOSITORIES.
                                type: string
                              version:
                                description: The chart's exact version. A range is refused.
                                type: string
                              secretRef:
                                description: A Secret beside the Controller, with username and password or .dockerconfigjson, and maybe ca.crt.
                                type: object
                                required:
                                  - name
                                properties:
                                  name:
                                    description: The Secret's name.
                                    type: string
                      crds:
                        type: string
                        enum:
                          - Skip
                          - Create
                          - CreateReplace
                        description: What to do with the chart's crds folder. Skip, unless given. CRDs are never deleted.
                      namespacePolicy:
                        type: string
                        enum:
                          - Override
                          - Preserve
                        description: Preserve leaves each object in the namespace that its template names. Override, unless given.
                      dependsOn:
                        description: Release names in the same tenancy that must be ready before each new revision.
                        type: array
                        items:
                          type: string
                      deletionPolicy:
                        type: string
                        enum:
                          - Delete
                          - Orphan
                        description: What removing this entry, or the Controller, does to the release. Delete, unless given.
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
                deletionPolicy:
                  type: string
                  enum:
                    - Delete
                    - Orphan
                  description: What deleting the Controller does to its releases. Delete, unless given.
                namespaceDeletionPolicy:
                  type: string
                  enum:
                    - Delete
                    - Orphan
                  description: What removing a tenancy does to a namespace that it made. Orphan, unless given.
                adoptExisting:
                  description: Take over objects that no Controller holds, and Helm releases of the same name and chart.
                  type: boolean
            status:
              description: The state of the Controller, as it was last observed.
              type: object
              properties:
                cursor:
                  description: Where a check of all tenancies goes on in the next pass. Only lull reads it.
                  type: string
                tenancyCount:
                  format: int32
                  description: How many tenancies the spec lists or selects.
                  type: integer
                updatedCount:
                  format: int32
                  description: How many of them have applied the present charts and values.
                  type: integer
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
                updatedTenancies:
                  description: Each tenancy's releases, workloads and Pods, by namespace.
                  type: array
                  items:
                    type: object
                    required:
                      - namespace
                      - chartMessages
                      - replicationControllerStatus
                      - podStatus
                    properties:
                      namespace:
                        description: The tenancy's namespace.
                        type: string
                      ready:
                        description: Each release is Applied, and each workload has rolled out.
                        type: boolean
                      state:
                        type: string
                        enum:
                          - NamespaceMissing
                          - Invalid
                        description: Set if the namespace is missing and lull will not create it, or no tenancy may use its name.
                      message:
                        description: Why a workload is not ready, or the namespace is invalid.
                        type: string
                      workloadFailed:
                        description: Waiting is unlikely to make that workload ready.
                        type: boolean
                      ownsNamespace:
                        description: Whether this Controller created the namespace, and no Environment claims it.
                        type: boolean
                      holdsOrphans:
                        description: A release was orphaned here, so the namespace stays.
                        type: boolean
                      selected:
                        description: True if only namespaceSelector makes it a tenancy, and false once that has ended.
                        type: boolean
                      suspended:
                        description: The spec suspends it.
                        type: boolean
                      staging:
                        description: Where the tenancy stands in a staged rollout.
                        type: object
                        properties:
                          started:
                            description: It has been upgraded, and has not been ready since.
                            type: boolean
                          excused:
                            description: Its namespace takes no writes, so the rollout passes it over.
                            type: boolean
                          ticket:
                            description: The ticket of the turn that lull has acted on.
                            type: string
                          spent:
                            description: That turn has ended, and a further upgrade needs a new one.
                            type: boolean
                      truncated:
                        description: The entry was too large, and has lost Pods, workloads or settings.
                        type: boolean
                      chartMessages:
                        description: The tenancy's releases.
                        type: array
                        items:
                          type: object
                          required:
                            - chartName
                            - settingMap
                          properties:
                            chartName:
                              description: The chart's name, or chart(release) if the entry has a releaseName.
                              type: string
                            settingMap:
                              type: object
                              additionalProperties:
                                type: string
                              description: The entry's settings, by key.
                            errorMessage:
                              description: Why the release has failed, or why its removal waits.
                              type: string
                            warnings:
                              description: What may not be as intended, but stops nothing.
                              type: array
                              items:
                                type: string
                            revision:
                              format: int32
                              description: The number of the release's last stored render.
                              type: integer
                            chartVersion:
                              description: The version of the chart that gave this revision.
                              type: string
                            outdated:
                              description: Its chart or values ask for a revision that it lacks.
                              type: boolean
                            heldBecause:
                              description: Why that revision has to wait.
                              type: string
                            target:
                              description: A hash of the chart and values that a rollout brings it to.
                              type: string
                            state:
                              type: string
                              enum:
                                - Progressing
                                - Applied
                                - Removing
                                - Invalid
                                - SourceError
                                - RenderFailed
                                - Forbidden
                                - Conflict
                                - TakeoverHeld
                                - ApplyFailed
                                - HookFailed
                                - NamespaceMissing
                                - Contested
                              description: Progressing, Applied or Removing, or else the kind of failure that errorMessage explains.
                            chartMissing:
                              description: Its source has no such chart.
                              type: boolean
                            deletionPolicy:
                              type: string
                              enum:
                                - Delete
                                - Orphan
                              description: Orphan, once the release's record has it. From then on the entry can be removed.
                            otherNamespaces:
                              description: Where it has objects, beside the tenancy.
                              type: array
                              items:
                                type: string
                            waitsFor:
                              description: The releases whose objects it waits to adopt.
                              type: array
                              items:
                                type: string
                            changedIn:
                              description: The generation that added it, until it is rendered, or that removed it.
                              type: integer
                      replicationControllerStatus:
                        description: The releases' Deployments, StatefulSets and DaemonSets.
                        type: array
                        items:
                          type: object
                          required:
                            - replicationControllerName
                            - apiVersion
                            - kind
                            - ready
                          properties:
                            replicationControllerName:
                              description: The workload's name.
                              type: string
                            namespace:
                              description: Its namespace, if that is not the tenancy's.
                              type: string
                            apiVersion:
                              description: The workload's API version.
                              type: string
                            kind:
                              description: Deployment, StatefulSet or DaemonSet.
                              type: string
                            ready:
                              description: Its ready and wanted Pods, such as 2/3, or a DaemonSet's counts. Empty until the release has it.
                              type: string
                      podStatus:
                        description: The Pods of those workloads.
                        type: array
                        items:
                          type: object
                          required:
                            - podName
                            - phase
                          properties:
                            podName:
                              description: The Pod's name.
                              type: string
                            namespace:
                              description: Its namespace, if that is not the tenancy's.
                              type: string
                            phase:
                              description: "The Pod's phase. If a container is not ready: why it last stopped, or Unavailable for Running."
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
