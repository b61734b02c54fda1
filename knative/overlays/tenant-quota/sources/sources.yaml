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
      - limitranges
      - namespaces
      - nodes
      - pods
      - resourcequotas
      - serviceaccounts
      - services
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - apps
    resources:
      - deployments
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
      - networking.k8s.io
    resources:
      - networkpolicies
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
    - apiVersion: gems.kubegems.io/v1beta1
      kind: Environment
    - apiVersion: gems.kubegems.io/v1beta1
      kind: Tenant
    - apiVersion: gems.kubegems.io/v1beta1
      kind: TenantNetworkPolicy
    - apiVersion: gems.kubegems.io/v1beta1
      kind: TenantResourceQuota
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
    - apiVersion: apps/v1
      kind: Deployment
    - apiVersion: networking.k8s.io/v1
      kind: NetworkPolicy
    - apiVersion: v1
      kind: LimitRange
    - apiVersion: v1
      kind: ResourceQuota
    - apiVersion: v1
      kind: Service
    - apiVersion: v1
      kind: ServiceAccount
  sink:
    ref:
      apiVersion: eventing.knative.dev/v1
      kind: Broker
      name: lull
