# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  name: kubegems-gateway
  labels:
    app.kubernetes.io/part-of: lull
    pod-security.kubernetes.io/enforce: baseline
    lull.dev/function: tenant-quota
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lull-gateway
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
rules:
  - apiGroups:
      - ""
    resources:
      - namespaces
    verbs:
      - get
  - apiGroups:
      - ""
    resources:
      - configmaps
      - pods
      - secrets
      - endpoints
      - services
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - discovery.k8s.io
    resources:
      - endpointslices
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - networking.k8s.io
    resources:
      - ingresses
      - ingressclasses
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - networking.k8s.io
    resources:
      - ingresses/status
    verbs:
      - update
  - apiGroups:
      - ""
    resources:
      - events
    verbs:
      - create
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lull-gateway-leader
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - get
      - create
      - update
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - get
      - create
      - update
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: lull-tenant-quota
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lull-tenant-quota
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
rules:
  - apiGroups:
      - ""
    resources:
      - limitranges
      - namespaces
      - resourcequotas
    verbs:
      - create
      - delete
      - get
      - list
      - patch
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
    verbs:
      - get
      - patch
  - apiGroups:
      - ""
    resources:
      - nodes
    verbs:
      - list
  - apiGroups:
      - apiextensions.k8s.io
    resources:
      - customresourcedefinitions
    resourceNames:
      - environments.gems.kubegems.io
    verbs:
      - get
  - apiGroups:
      - apiextensions.k8s.io
    resources:
      - customresourcedefinitions
    resourceNames:
      - tenantgateways.gems.kubegems.io
    verbs:
      - get
  - apiGroups:
      - apiextensions.k8s.io
    resources:
      - customresourcedefinitions
    resourceNames:
      - tenants.gems.kubegems.io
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
      - gateway.networking.k8s.io
    resources:
      - gatewayclasses
    verbs:
      - get
  - apiGroups:
      - gems.kubegems.io
    resources:
      - tenantnetworkpolicies
      - tenantresourcequotas
    verbs:
      - create
      - delete
      - get
      - list
      - patch
  - apiGroups:
      - gems.kubegems.io
    resources:
      - environments
      - tenantgateways
    verbs:
      - delete
      - get
      - list
      - patch
  - apiGroups:
      - gems.kubegems.io
    resources:
      - tenants
    verbs:
      - get
      - list
      - patch
  - apiGroups:
      - gems.kubegems.io
    resources:
      - environments/status
      - tenantgateways/status
      - tenantnetworkpolicies/status
      - tenantresourcequotas/status
      - tenants/status
    verbs:
      - patch
  - apiGroups:
      - gems.kubegems.io
    resources:
      - environments/finalizers
      - tenantgateways/finalizers
      - tenantnetworkpolicies/finalizers
      - tenants/finalizers
    verbs:
      - update
  - apiGroups:
      - networking.k8s.io
    resources:
      - ingressclasses
      - networkpolicies
    verbs:
      - create
      - delete
      - get
      - list
      - patch
  - apiGroups:
      - networking.k8s.io
    resources:
      - ingresses
    verbs:
      - list
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - clusterroles
    resourceNames:
      - lull-gateway
    verbs:
      - bind
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - clusterrolebindings
    verbs:
      - create
      - delete
      - get
      - list
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lull-tenant-quota
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: lull-tenant-quota
subjects:
  - kind: ServiceAccount
    name: lull-tenant-quota
    namespace: lull-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lull-tenant-quota
  namespace: kubegems-gateway
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
      - serviceaccounts
      - services
    verbs:
      - create
      - delete
      - get
      - list
      - patch
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - list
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
      - gateway.networking.k8s.io
    resources:
      - gateways
    verbs:
      - create
      - delete
      - get
      - list
      - patch
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - clusterroles
    resourceNames:
      - lull-gateway-leader
    verbs:
      - bind
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - rolebindings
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
  name: lull-tenant-quota
  namespace: kubegems-gateway
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: lull-tenant-quota
subjects:
  - kind: ServiceAccount
    name: lull-tenant-quota
    namespace: lull-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lull-tenant-quota
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
rules:
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    resourceNames:
      - lull-tenant-quota
    verbs:
      - create
      - get
      - patch
  - apiGroups:
      - eventing.knative.dev
    resources:
      - triggers
    resourceNames:
      - tenant-quota-interest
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
  name: lull-tenant-quota
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: lull-tenant-quota
subjects:
  - kind: ServiceAccount
    name: lull-tenant-quota
    namespace: lull-system
