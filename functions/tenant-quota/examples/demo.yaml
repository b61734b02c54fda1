# A tenant with a budget of 4 CPUs, and two environments that take 3 of them.
# Raise an environment's limits.cpu past what is left, and watch `kubectl get environments`.
apiVersion: gems.kubegems.io/v1beta1
kind: Tenant
metadata:
  name: orchard
spec:
  admin: [orchard-admin]
---
apiVersion: gems.kubegems.io/v1beta1
kind: TenantResourceQuota
metadata:
  name: orchard
spec:
  hard:
    limits.cpu: "4"
    limits.memory: 8Gi
---
apiVersion: gems.kubegems.io/v1beta1
kind: Environment
metadata:
  name: orchard-dev
spec:
  tenant: orchard
  project: shop
  namespace: orchard-dev
  deletePolicy: delNamespace
  resourceQuota: { limits.cpu: "1", limits.memory: 2Gi, requests.cpu: 500m, requests.memory: 1Gi }
---
apiVersion: gems.kubegems.io/v1beta1
kind: Environment
metadata:
  name: orchard-prod
spec:
  tenant: orchard
  project: shop
  namespace: orchard-prod
  deletePolicy: delLabels
  resourceQuota: { limits.cpu: "2", limits.memory: 4Gi, requests.cpu: "2", requests.memory: 4Gi }
