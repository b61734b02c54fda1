# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: tenant-quota
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  broker: lull
  filters:
    - any:
        - exact:
            lullfunction: tenant-quota
        - exact:
            apiversion: gems.kubegems.io/v1beta1
            kind: Environment
        - exact:
            apiversion: gems.kubegems.io/v1beta1
            kind: Tenant
        - exact:
            apiversion: gems.kubegems.io/v1beta1
            kind: TenantNetworkPolicy
        - exact:
            apiversion: gems.kubegems.io/v1beta1
            kind: TenantResourceQuota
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
      name: tenant-quota
  delivery:
    retry: 8
    backoffPolicy: exponential
    backoffDelay: PT0.5S
    timeout: PT60S
    deadLetterSink:
      ref:
        apiVersion: serving.knative.dev/v1
        kind: Service
        name: tenant-quota
      uri: /dead-letter
---
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: tenant-quota-interest
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  broker: lull
  filter:
    attributes:
      type: dev.lull.none
  subscriber:
    ref:
      apiVersion: serving.knative.dev/v1
      kind: Service
      name: tenant-quota
  delivery:
    retry: 8
    backoffPolicy: exponential
    backoffDelay: PT0.5S
    timeout: PT60S
    deadLetterSink:
      ref:
        apiVersion: serving.knative.dev/v1
        kind: Service
        name: tenant-quota
      uri: /dead-letter
---
apiVersion: sources.knative.dev/v1
kind: PingSource
metadata:
  name: tenant-quota-sweep
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  schedule: "*/10 * * * *"
  timezone: UTC
  contentType: application/json
  data: '{"sweep":true}'
  ceOverrides:
    extensions:
      lullfunction: tenant-quota
  sink:
    ref:
      apiVersion: eventing.knative.dev/v1
      kind: Broker
      name: lull
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: lull-tenant-quota
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  leaseDurationSeconds: 600
