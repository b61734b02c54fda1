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
      - nodes
      - pods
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
      - apps.superedge.io
    resources:
      - edeployments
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
    - apiVersion: site.superedge.io/v1alpha2
      kind: NodeGroup
    - apiVersion: site.superedge.io/v1alpha2
      kind: NodeUnit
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
      kind: Deployment
    - apiVersion: v1
      kind: Pod
    - apiVersion: v1
      kind: Service
  sink:
    ref:
      apiVersion: eventing.knative.dev/v1
      kind: Broker
      name: lull
