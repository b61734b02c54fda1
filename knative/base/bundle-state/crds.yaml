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
              type: object
              required:
                - selector
              properties:
                selector:
                  type: object
                  properties:
                    matchLabels:
                      type: object
                      additionalProperties:
                        type: string
                    matchExpressions:
                      type: array
                      items:
                        type: object
                        required:
                          - key
                          - operator
                        properties:
                          key:
                            type: string
                          operator:
                            type: string
                            enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                          values:
                            type: array
                            items:
                              type: string
                  description: Selects the members. An empty selector selects everything.
            status:
              type: object
              properties:
                ready:
                  type: boolean
                resourceCount:
                  format: int32
                  type: integer
                readyCount:
                  format: int32
                  type: integer
                truncated:
                  type: boolean
                notReady:
                  maxItems: 50
                  type: array
                  items:
                    type: object
                    properties:
                      kind:
                        type: string
                      name:
                        type: string
                      reason:
                        type: string
                      message:
                        type: string
                podStatuses:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                serviceStatuses:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                configMapStatuses:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                secretStatuses:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                deploymentStatuses:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                daemonSetStatuses:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                statefulSetStatuses:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                jobStatuses:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                ingressStatuses:
                  type: array
                  items:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                csrStatuses:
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
                  type: integer
                conditions:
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
                        type: string
                      status:
                        type: string
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        format: int64
                        type: integer
                      lastTransitionTime:
                        format: date-time
                        type: string
                contested:
                  description: The writes that another party undoes.
                  type: array
                  items:
                    type: object
                    properties:
                      object:
                        type: string
                      field:
                        type: string
                      by:
                        type: string
                      write:
                        type: string
                      retryAt:
                        format: date-time
                        type: string
                      reportUntil:
                        format: date-time
                        type: string
              default:
                observedGeneration: -1
