# Optional: a gateway that belongs to no tenant, as KubeGems makes when it starts.
apiVersion: gems.kubegems.io/v1beta1
kind: TenantGateway
metadata:
  name: default-gateway
spec:
  tenant: notenant
  ingressClass: default-gateway
