# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: machine-deployment
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: machine-deployment
spec:
  broker: lull
  filters:
    - any:
        - exact:
            lullfunction: machine-deployment
        - exact:
            apiversion: cluster.k8s.io/v1alpha1
            kind: MachineDeployment
        - exact:
            apiversion: cluster.k8s.io/v1alpha1
            kind: MachineSet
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
      name: machine-deployment
  delivery:
    retry: 8
    backoffPolicy: exponential
    backoffDelay: PT0.5S
    timeout: PT60S
    deadLetterSink:
      ref:
        apiVersion: serving.knative.dev/v1
        kind: Service
        name: machine-deployment
      uri: /dead-letter
---
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: machine-deployment-interest
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: machine-deployment
spec:
  broker: lull
  filter:
    attributes:
      type: dev.lull.none
  subscriber:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: machine-deployment
  delivery:
    retry: 8
    backoffPolicy: exponential
    backoffDelay: PT0.5S
    timeout: PT60S
    deadLetterSink:
      ref:
        apiVersion: serving.knative.dev/v1
        kind: Service
        name: machine-deployment
      uri: /dead-letter
---
apiVersion: sources.knative.dev/v1
kind: PingSource
metadata:
  name: machine-deployment-sweep
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: machine-deployment
spec:
  schedule: "*/10 * * * *"
  timezone: UTC
  contentType: application/json
  data: '{"sweep":true}'
  ceOverrides:
    extensions:
      lullfunction: machine-deployment
  sink:
    ref:
      apiVersion: eventing.knative.dev/v1
      kind: Broker
      name: lull
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: lull-machine-deployment
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: machine-deployment
spec:
  leaseDurationSeconds: 600
