# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: bundle-state
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: bundle-state
spec:
  broker: lull
  filters:
    - any:
        - exact:
            lullfunction: bundle-state
        - exact:
            apiversion: k8splugin.io/v1alpha1
            kind: ResourceBundleState
        - all:
            - exact:
                kind: Pod
                namespace: lull-system
            - prefix:
                name: apiserversource-
  subscriber:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: bundle-state
  delivery:
    retry: 8
    backoffPolicy: exponential
    backoffDelay: PT0.5S
    timeout: PT60S
    deadLetterSink:
      ref:
        apiVersion: serving.knative.dev/v1
        kind: Service
        name: bundle-state
      uri: /dead-letter
---
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: bundle-state-interest
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: bundle-state
spec:
  broker: lull
  filter:
    attributes:
      type: dev.lull.none
  subscriber:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: bundle-state
  delivery:
    retry: 8
    backoffPolicy: exponential
    backoffDelay: PT0.5S
    timeout: PT60S
    deadLetterSink:
      ref:
        apiVersion: serving.knative.dev/v1
        kind: Service
        name: bundle-state
      uri: /dead-letter
---
apiVersion: sources.knative.dev/v1
kind: PingSource
metadata:
  name: bundle-state-sweep
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: bundle-state
spec:
  schedule: "*/10 * * * *"
  timezone: UTC
  contentType: application/json
  data: '{"sweep":true}'
  ceOverrides:
    extensions:
      lullfunction: bundle-state
  sink:
    ref:
      apiVersion: eventing.knative.dev/v1
      kind: Broker
      name: lull
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: lull-bundle-state
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: bundle-state
spec:
  leaseDurationSeconds: 600
