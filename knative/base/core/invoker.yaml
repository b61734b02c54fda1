# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: lull-proxy
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lull-proxy
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
rules:
  - apiGroups:
      - serving.knative.dev
    resources:
      - services
    verbs:
      - invoke
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: lull-proxy
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: lull-proxy
subjects:
  - kind: ServiceAccount
    name: lull-proxy
    namespace: lull-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lull-invoker
  labels:
    app.kubernetes.io/part-of: lull
rules:
  - apiGroups:
      - ""
    resources:
      - pods/portforward
    verbs:
      - create
      - get
  - apiGroups:
      - ""
    resources:
      - serviceaccounts/token
    resourceNames:
      - lull-proxy
    verbs:
      - create
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - list
  - apiGroups:
      - serving.knative.dev
    resources:
      - services
    verbs:
      - get
      - list
