# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: sites
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: sites
spec:
  broker: lull
  filters:
    - any:
        - exact:
            lullfunction: sites
        - exact:
            apiversion: apps.superedge.io/v1
            kind: EDeployment
        - exact:
            apiversion: site.superedge.io/v1alpha2
            kind: NodeGroup
        - exact:
            apiversion: site.superedge.io/v1alpha2
            kind: NodeUnit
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
      name: sites
  delivery:
    retry: 8
    backoffPolicy: exponential
    backoffDelay: PT0.5S
    timeout: PT60S
    deadLetterSink:
      ref:
        apiVersion: serving.knative.dev/v1
        kind: Service
        name: sites
      uri: /dead-letter
---
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: sites-interest
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: sites
spec:
  broker: lull
  filter:
    attributes:
      type: dev.lull.none
  subscriber:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: sites
  delivery:
    retry: 8
    backoffPolicy: exponential
    backoffDelay: PT0.5S
    timeout: PT60S
    deadLetterSink:
      ref:
        apiVersion: serving.knative.dev/v1
        kind: Service
        name: sites
      uri: /dead-letter
---
apiVersion: sources.knative.dev/v1
kind: PingSource
metadata:
  name: sites-sweep
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: sites
spec:
  schedule: "*/10 * * * *"
  timezone: UTC
  contentType: application/json
  data: '{"sweep":true}'
  ceOverrides:
    extensions:
      lullfunction: sites
  sink:
    ref:
      apiVersion: eventing.knative.dev/v1
      kind: Broker
      name: lull
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: lull-sites
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: sites
spec:
  leaseDurationSeconds: 600
