# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  name: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    pod-security.kubernetes.io/enforce: restricted
    istio-injection: disabled
---
apiVersion: v1
kind: LimitRange
metadata:
  name: defaults
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
spec:
  limits:
    - type: Container
      defaultRequest:
        cpu: 25m
        memory: 48Mi
      default:
        cpu: "1"
        memory: 1Gi
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: knative-and-monitoring
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
spec:
  podSelector: {}
  policyTypes:
    - Ingress
  ingress:
    - from:
        - namespaceSelector:
            matchExpressions:
              - key: kubernetes.io/metadata.name
                operator: In
                values:
                  - knative-eventing
                  - knative-serving
                  - monitoring
        - podSelector: {}
