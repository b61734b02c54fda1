# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: tenancy
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenancy
spec:
  broker: lull
  filters:
    - any:
        - exact:
            lullfunction: tenancy
        - exact:
            apiversion: multitenancy.dev/v1alpha1
            kind: Controller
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
      name: tenancy
  delivery:
    retry: 8
    backoffPolicy: exponential
    backoffDelay: PT0.5S
    timeout: PT60S
    deadLetterSink:
      ref:
        apiVersion: serving.knative.dev/v1
        kind: Service
        name: tenancy
      uri: /dead-letter
---
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: tenancy-interest
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenancy
spec:
  broker: lull
  filter:
    attributes:
      type: dev.lull.none
  subscriber:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: tenancy
  delivery:
    retry: 8
    backoffPolicy: exponential
    backoffDelay: PT0.5S
    timeout: PT60S
    deadLetterSink:
      ref:
        apiVersion: serving.knative.dev/v1
        kind: Service
        name: tenancy
      uri: /dead-letter
---
apiVersion: sources.knative.dev/v1
kind: PingSource
metadata:
  name: tenancy-sweep
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenancy
spec:
  schedule: "*/10 * * * *"
  timezone: UTC
  contentType: application/json
  data: '{"sweep":true}'
  ceOverrides:
    extensions:
      lullfunction: tenancy
  sink:
    ref:
      apiVersion: eventing.knative.dev/v1
      kind: Broker
      name: lull
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: lull-tenancy
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenancy
spec:
  leaseDurationSeconds: 600
