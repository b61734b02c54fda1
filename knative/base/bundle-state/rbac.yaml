# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: lull-bundle-state
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: bundle-state
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lull-bundle-state
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: bundle-state
rules:
  - apiGroups:
      - ""
    resources:
      - events
    verbs:
      - create
  - apiGroups:
      - ""
    resources:
      - configmaps
      - pods
      - secrets
      - services
    verbs:
      - get
      - list
  - apiGroups:
      - apps
    resources:
      - daemonsets
      - deployments
      - statefulsets
    verbs:
      - get
      - list
  - apiGroups:
      - authentication.k8s.io
    resources:
      - tokenreviews
    verbs:
      - create
  - apiGroups:
      - authorization.k8s.io
    resources:
      - subjectaccessreviews
    verbs:
      - create
  - apiGroups:
      - batch
    resources:
      - jobs
    verbs:
      - get
      - list
  - apiGroups:
      - certificates.k8s.io
    resources:
      - certificatesigningrequests
    verbs:
      - get
      - list
  - apiGroups:
      - k8splugin.io
    resources:
      - resourcebundlestates
    verbs:
      - get
      - list
  - apiGroups:
      - k8splugin.io
    resources:
      - resourcebundlestates/status
    verbs:
      - patch
  - apiGroups:
      - networking.k8s.io
    resources:
      - ingresses
    verbs:
      - get
      - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lull-bundle-state
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: bundle-state
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: lull-bundle-state
subjects:
  - kind: ServiceAccount
    name: lull-bundle-state
    namespace: lull-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lull-bundle-state
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: bundle-state
rules:
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    resourceNames:
      - lull-bundle-state
    verbs:
      - create
      - get
      - patch
  - apiGroups:
      - eventing.knative.dev
    resources:
      - triggers
    resourceNames:
      - bundle-state-interest
    verbs:
      - get
      - patch
  - apiGroups:
      - eventing.knative.dev
    resources:
      - brokers
    resourceNames:
      - lull
    verbs:
      - get
  - apiGroups:
      - sources.knative.dev
    resources:
      - pingsources
    verbs:
      - create
      - delete
      - get
      - list
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: lull-bundle-state
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: bundle-state
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: lull-bundle-state
subjects:
  - kind: ServiceAccount
    name: lull-bundle-state
    namespace: lull-system
