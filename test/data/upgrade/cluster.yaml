# What an earlier lull is given, beside its own demo and its example applier.
apiVersion: v1
kind: ConfigMap
metadata: { name: shop-chart, namespace: multi-tenancy }
data:
  Chart.yaml: "{ apiVersion: v2, name: shop, version: 1.0.0 }"
  templates__all.yaml: |
    {{- $password := randAlphaNum 16 }}
    {{- if .Release.IsInstall }}
    apiVersion: v1
    kind: Secret
    metadata: { name: db-key, annotations: { helm.sh/hook: pre-install } }
    stringData: { key: {{ randAlphaNum 16 | quote }} }
    {{- end }}
    ---
    apiVersion: batch/v1
    kind: Job
    metadata: { name: migrate, annotations: { helm.sh/hook: post-install } }
    spec:
      template: { spec: { restartPolicy: Never, containers: [{ name: main, image: migrate }] } }
    ---
    apiVersion: batch/v1
    kind: Job
    metadata: { name: seed }
    spec:
      template: { spec: { restartPolicy: Never, containers: [{ name: main, image: seed }] } }
    ---
    apiVersion: v1
    kind: Secret
    metadata: { name: db }
    stringData: { password: {{ $password | quote }} }
    ---
    apiVersion: v1
    kind: ConfigMap
    metadata: { name: app }
    data: { v: {{ .Values.v | quote }} }
    ---
    apiVersion: apps/v1
    kind: Deployment
    metadata: { name: shop }
    spec:
      selector: { matchLabels: { app: shop } }
      template:
        metadata: { labels: { app: shop }, annotations: { checksum: {{ sha256sum $password | quote }} } }
        spec: { containers: [{ name: main, image: shop }] }
---
apiVersion: multitenancy.dev/v1alpha1
kind: Controller
metadata: { name: shops, namespace: multi-tenancy }
spec:
  namespaceDeletionPolicy: Delete
  tenancies:
    - namespace: shop-one
      charts: [{ chartName: shop, source: { configMap: { name: shop-chart } }, values: { v: "1" } }]
---
apiVersion: cluster.k8s.io/v1alpha1
kind: MachineDeployment
metadata:
  name: autoscaled
  namespace: demo-machines
  annotations:
    cluster.k8s.io/cluster-api-autoscaler-node-group-min-size: "3"
    cluster.k8s.io/cluster-api-autoscaler-node-group-max-size: "9"
spec:
  selector: { matchLabels: { pool: autoscaled } }
  template: { metadata: { labels: { pool: autoscaled } }, spec: { versions: { kubelet: 1.33.4 } } }
---
apiVersion: cluster.k8s.io/v1alpha1
kind: MachineSet
metadata: { name: lone, namespace: demo-machines }
spec:
  replicas: 2
  selector: { matchLabels: { pool: lone } }
  template: { metadata: { labels: { pool: lone } }, spec: { versions: { kubelet: 1.33.4 } } }
---
apiVersion: site.superedge.io/v1alpha2
kind: NodeUnit
metadata: { name: guarded }
spec:
  nodes: [station-1]
  unschedulable: true
  setNode: { taints: [{ key: example.com/pci, effect: NoSchedule }] }
---
apiVersion: apps.superedge.io/v1
kind: EDeployment
metadata: { name: agent, namespace: demo-sites }
spec:
  selector: { matchLabels: { app: agent } }
  template:
    metadata: { labels: { app: agent } }
    spec:
      nodeSelector: { example.com/store: harbour }
      containers: [{ name: main, image: agent }]
---
apiVersion: gems.kubegems.io/v1beta1
kind: TenantNetworkPolicy
metadata: { name: orchard }
spec: { tenant: orchard, tenantIsolated: true }
---
apiVersion: gems.kubegems.io/v1beta1
kind: TenantGateway
metadata: { name: orchard }
spec: { tenant: orchard, replicas: 2 }
