# A team installs the chart in charts/hello twice. Its applier has rights in these three namespaces only.
apiVersion: v1
kind: Namespace
metadata:
  name: hello-team
---
apiVersion: v1
kind: Namespace
metadata:
  name: hello-staging
---
apiVersion: v1
kind: Namespace
metadata:
  name: hello-live
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: lull-applier
  namespace: hello-team
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hello-applier
rules:
  - apiGroups: ["", apps]
    resources: [secrets, configmaps, deployments]
    verbs: [get, list, create, patch, delete]
  - apiGroups: ["", apps]
    resources: [pods, replicasets]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: lull-applier
  namespace: hello-team
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hello-applier }
subjects:
  - { kind: ServiceAccount, name: lull-applier, namespace: hello-team }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: lull-applier
  namespace: hello-staging
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hello-applier }
subjects:
  - { kind: ServiceAccount, name: lull-applier, namespace: hello-team }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: lull-applier
  namespace: hello-live
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hello-applier }
subjects:
  - { kind: ServiceAccount, name: lull-applier, namespace: hello-team }
---
apiVersion: multitenancy.dev/v1alpha1
kind: Controller
metadata:
  name: hello
  namespace: hello-team
spec:
  tenancies:
    - namespace: hello-staging
      charts:
        - chartName: hello
    - namespace: hello-live
      charts:
        - chartName: hello
          values:
            replicas: 2
          settings:
            - key: greeting
              value: Welcome
