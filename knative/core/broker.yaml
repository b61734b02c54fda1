# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: eventing.knative.dev/v1
kind: Broker
metadata:
  name: lull
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
  annotations:
    messaging.knative.dev/async-handler: "true"
spec:
  delivery:
    retry: 8
    backoffPolicy: exponential
    backoffDelay: PT0.5S
    timeout: PT60S
