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
      - namespaces
      - pods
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
      - batch
    resources:
      - jobs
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
    - apiVersion: v1
      kind: Namespace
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
      kind: DaemonSet
    - apiVersion: apps/v1
      kind: Deployment
    - apiVersion: apps/v1
      kind: StatefulSet
    - apiVersion: batch/v1
      kind: Job
    - apiVersion: multitenancy.dev/v1alpha1
      kind: Controller
    - apiVersion: v1
      kind: ConfigMap
    - apiVersion: v1
      kind: Pod
  sink:
    ref:
      apiVersion: eventing.knative.dev/v1
      kind: Broker
      name: lull
