# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: lull-sites
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: sites
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lull-sites
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: sites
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
      - nodes
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - ""
    resources:
      - pods
      - services
    verbs:
      - list
  - apiGroups:
      - apiextensions.k8s.io
    resources:
      - customresourcedefinitions
    resourceNames:
      - nodegroups.site.superedge.io
    verbs:
      - get
  - apiGroups:
      - apiextensions.k8s.io
    resources:
      - customresourcedefinitions
    resourceNames:
      - nodeunits.site.superedge.io
    verbs:
      - get
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - create
      - delete
      - get
      - list
      - patch
  - apiGroups:
      - apps.superedge.io
    resources:
      - edeployments
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - apps.superedge.io
    resources:
      - edeployments/status
    verbs:
      - patch
  - apiGroups:
      - apps.superedge.io
    resources:
      - edeployments/finalizers
    verbs:
      - update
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
      - site.superedge.io
    resources:
      - nodeunits
    verbs:
      - create
      - get
      - list
      - patch
  - apiGroups:
      - site.superedge.io
    resources:
      - nodegroups
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - site.superedge.io
    resources:
      - nodegroups/status
      - nodeunits/status
    verbs:
      - patch
  - apiGroups:
      - site.superedge.io
    resources:
      - nodeunits/finalizers
    verbs:
      - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lull-sites
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: sites
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: lull-sites
subjects:
  - kind: ServiceAccount
    name: lull-sites
    namespace: lull-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lull-sites
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: sites
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - create
      - delete
      - get
      - list
      - patch
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    resourceNames:
      - lull-sites
    verbs:
      - create
      - get
      - patch
  - apiGroups:
      - eventing.knative.dev
    resources:
      - triggers
    resourceNames:
      - sites-interest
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
  name: lull-sites
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: sites
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: lull-sites
subjects:
  - kind: ServiceAccount
    name: lull-sites
    namespace: lull-system
