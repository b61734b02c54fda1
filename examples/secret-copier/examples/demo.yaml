apiVersion: v1
kind: Namespace
metadata: { name: shared-secrets }
---
apiVersion: v1
kind: Namespace
metadata: { name: shop, labels: { team: sales } }
---
apiVersion: v1
kind: Namespace
metadata: { name: billing, labels: { team: sales } }
---
apiVersion: v1
kind: Secret
metadata:
  name: registry-login
  namespace: shared-secrets
  labels: { secret-copier.example.com/copy: "true" }
  annotations: { secret-copier.example.com/to: team=sales }
stringData: { password: not-a-real-one }
