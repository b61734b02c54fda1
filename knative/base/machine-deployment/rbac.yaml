# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: lull-machine-deployment
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: machine-deployment
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lull-machine-deployment
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: machine-deployment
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
      - cluster.k8s.io
    resources:
      - machines
      - machinesets
    verbs:
      - create
      - delete
      - get
      - list
      - patch
  - apiGroups:
      - cluster.k8s.io
    resources:
      - machinedeployments
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - cluster.k8s.io
    resources:
      - machinedeployments/status
      - machinesets/status
    verbs:
      - patch
  - apiGroups:
      - cluster.k8s.io
    resources:
      - machinedeployments/finalizers
      - machinesets/finalizers
    verbs:
      - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lull-machine-deployment
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: machine-deployment
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: lull-machine-deployment
subjects:
  - kind: ServiceAccount
    name: lull-machine-deployment
    namespace: lull-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lull-machine-deployment
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: machine-deployment
rules:
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    resourceNames:
      - lull-machine-deployment
    verbs:
      - create
      - get
      - patch
  - apiGroups:
      - eventing.knative.dev
    resources:
      - triggers
    resourceNames:
      - machine-deployment-interest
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
  name: lull-machine-deployment
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: machine-deployment
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: lull-machine-deployment
subjects:
  - kind: ServiceAccount
    name: lull-machine-deployment
    namespace: lull-system
