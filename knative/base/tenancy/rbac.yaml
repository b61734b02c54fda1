# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: lull-tenancy
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenancy
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lull-tenancy
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenancy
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
      - serviceaccounts
    resourceNames:
      - lull-applier
    verbs:
      - get
      - impersonate
  - apiGroups:
      - ""
    resources:
      - namespaces
    verbs:
      - get
  - apiGroups:
      - apiextensions.k8s.io
    resources:
      - customresourcedefinitions
    resourceNames:
      - controllers.multitenancy.dev
    verbs:
      - get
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
      - multitenancy.dev
    resources:
      - controllers
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - multitenancy.dev
    resources:
      - controllers/status
    verbs:
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lull-tenancy
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenancy
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: lull-tenancy
subjects:
  - kind: ServiceAccount
    name: lull-tenancy
    namespace: lull-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lull-tenancy
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenancy
rules:
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    resourceNames:
      - lull-tenancy
    verbs:
      - create
      - get
      - patch
  - apiGroups:
      - eventing.knative.dev
    resources:
      - triggers
    resourceNames:
      - tenancy-interest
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
  name: lull-tenancy
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenancy
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: lull-tenancy
subjects:
  - kind: ServiceAccount
    name: lull-tenancy
    namespace: lull-system
