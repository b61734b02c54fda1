# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: lull-source
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lull-source
  labels:
    app.kubernetes.io/part-of: lull
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
      - limitranges
      - namespaces
      - nodes
      - pods
      - resourcequotas
      - secrets
      - serviceaccounts
      - services
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - apps
    resources:
      - daemonsets
      - deployments
      - statefulsets
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - apps.superedge.io
    resources:
      - edeployments
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - batch
    resources:
      - jobs
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - certificates.k8s.io
    resources:
      - certificatesigningrequests
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - cluster.k8s.io
    resources:
      - machinedeployments
      - machines
      - machinesets
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - gems.kubegems.io
    resources:
      - environments
      - tenantnetworkpolicies
      - tenantresourcequotas
      - tenants
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - k8splugin.io
    resources:
      - resourcebundlestates
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - multitenancy.dev
    resources:
      - controllers
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - networking.k8s.io
    resources:
      - ingresses
      - networkpolicies
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - site.superedge.io
    resources:
      - nodegroups
      - nodeunits
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lull-source
  labels:
    app.kubernetes.io/part-of: lull
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: lull-source
subjects:
  - kind: ServiceAccount
    name: lull-source
    namespace: lull-system
---
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: cluster
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
  annotations:
    features.knative.dev/apiserversource-skip-permissions-check: "true"
spec:
  mode: Reference
  serviceAccountName: lull-source
  resources:
    - apiVersion: v1
      kind: Pod
    - apiVersion: certificates.k8s.io/v1
      kind: CertificateSigningRequest
    - apiVersion: gems.kubegems.io/v1beta1
      kind: Environment
    - apiVersion: gems.kubegems.io/v1beta1
      kind: Tenant
    - apiVersion: gems.kubegems.io/v1beta1
      kind: TenantNetworkPolicy
    - apiVersion: gems.kubegems.io/v1beta1
      kind: TenantResourceQuota
    - apiVersion: site.superedge.io/v1alpha2
      kind: NodeGroup
    - apiVersion: site.superedge.io/v1alpha2
      kind: NodeUnit
    - apiVersion: v1
      kind: Namespace
    - apiVersion: v1
      kind: Node
  sink:
    ref:
      apiVersion: eventing.knative.dev/v1
      kind: Broker
      name: lull
---
apiVersion: sources.knative.dev/v1
kind: ApiServerSource
metadata:
  name: namespaced
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
  annotations:
    features.knative.dev/apiserversource-skip-permissions-check: "true"
spec:
  mode: Reference
  serviceAccountName: lull-source
  namespaceSelector: {}
  resources:
    - apiVersion: apps.superedge.io/v1
      kind: EDeployment
    - apiVersion: apps/v1
      kind: DaemonSet
    - apiVersion: apps/v1
      kind: Deployment
    - apiVersion: apps/v1
      kind: StatefulSet
    - apiVersion: batch/v1
      kind: Job
    - apiVersion: cluster.k8s.io/v1alpha1
      kind: Machine
    - apiVersion: cluster.k8s.io/v1alpha1
      kind: MachineDeployment
    - apiVersion: cluster.k8s.io/v1alpha1
      kind: MachineSet
    - apiVersion: k8splugin.io/v1alpha1
      kind: ResourceBundleState
    - apiVersion: multitenancy.dev/v1alpha1
      kind: Controller
    - apiVersion: networking.k8s.io/v1
      kind: Ingress
    - apiVersion: networking.k8s.io/v1
      kind: NetworkPolicy
    - apiVersion: v1
      kind: ConfigMap
    - apiVersion: v1
      kind: LimitRange
    - apiVersion: v1
      kind: Pod
    - apiVersion: v1
      kind: ResourceQuota
    - apiVersion: v1
      kind: Secret
    - apiVersion: v1
      kind: Service
    - apiVersion: v1
      kind: ServiceAccount
  sink:
    ref:
      apiVersion: eventing.knative.dev/v1
      kind: Broker
      name: lull
