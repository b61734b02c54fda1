# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: eventing.knative.dev/v1
kind: Broker
metadata:
  name: lull
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
  annotations:
    eventing.knative.dev/broker.class: Kafka
spec:
  config:
    apiVersion: v1
    kind: ConfigMap
    namespace: knative-eventing
    name: kafka-broker-config
  delivery:
    retry: 8
    backoffPolicy: exponential
    backoffDelay: PT0.5S
    timeout: PT60S
