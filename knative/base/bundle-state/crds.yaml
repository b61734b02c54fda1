# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourcebundlestates.k8splugin.io
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: bundle-state
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: k8splugin.io
  names:
    kind: ResourceBundleState
    listKind: ResourceBundleStateList
    plural: resourcebundlestates
    singular: resourcebundlestate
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
          type: boolean
          jsonPath: .status.ready
        - name: Members
          type: integer
          jsonPath: .status.resourceCount
        - name: Ready-Members
          type: integer
          jsonPath: .status.readyCount
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A ResourceBundleState selects an application's objects by label, and says whether they are ready.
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
              description: The desired state of the ResourceBundleState.
              type: object
              required:
                - selector
              properties:
                selector:
                  type: object
                  description: Selects the members. An empty selector selects everything.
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
            status:
              description: The state of the ResourceBundleState, as it was last observed.
              type: object
              properties:
                ready:
                  description: Whether there is a member, and every member is ready or excused.
                  type: boolean
                resourceCount:
                  format: int32
                  description: The number of members.
                  type: integer
                readyCount:
                  format: int32
                  description: The number of members that are ready or excused.
                  type: integer
                truncated:
                  description: Whether the entries give only names, to keep the status within 1 MiB.
                  type: boolean
                notReady:
                  maxItems: 50
                  description: The first 50 members that are not ready, by kind and then name.
                  type: array
                  items:
                    type: object
                    properties:
                      kind:
                        description: The member's kind.
                        type: string
                      name:
                        description: The member's name.
                        type: string
                      reason:
                        description: Why it is not ready, as one word, such as RollingOut.
                        type: string
                      message:
                        description: Why it is not ready, for people.
                        type: string
                podStatuses:
                  description: Each member Pod, by name, with its metadata and status.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                serviceStatuses:
                  description: Each member Service, by name, with its metadata and status.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                configMapStatuses:
                  description: Each member ConfigMap, by name, with its metadata, but no annotations or data.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                secretStatuses:
                  description: Each member Secret, by name, with its metadata, but no annotations or data.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                deploymentStatuses:
                  description: Each member Deployment, by name, with its metadata and status.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                daemonSetStatuses:
                  description: Each member DaemonSet, by name, with its metadata and status.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                statefulSetStatuses:
                  description: Each member StatefulSet, by name, with its metadata and status.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                jobStatuses:
                  description: Each member Job, by name, with its metadata and status.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                ingressStatuses:
                  description: Each member Ingress, by name, with its metadata and status.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                csrStatuses:
                  description: Each member CertificateSigningRequest, by name, with its metadata and status.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                otherStatuses:
                  description: The members of the kinds in BUNDLE_EXTRA_KINDS.
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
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
