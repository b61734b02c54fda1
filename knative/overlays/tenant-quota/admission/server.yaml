# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: lull-admission
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: lull-admission
  labels:
    app.kubernetes.io/part-of: lull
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
      - nodes
    verbs:
      - list
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - mutatingwebhookconfigurations
      - validatingwebhookconfigurations
    resourceNames:
      - lull
    verbs:
      - get
      - patch
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - gatewayclasses
    verbs:
      - get
  - apiGroups:
      - gems.kubegems.io
    resources:
      - environments
      - tenantresourcequotas
    verbs:
      - get
      - list
  - apiGroups:
      - gems.kubegems.io
    resources:
      - tenants
    verbs:
      - get
  - apiGroups:
      - gems.kubegems.io
    resources:
      - tenantgateways
    verbs:
      - list
  - apiGroups:
      - networking.k8s.io
    resources:
      - ingressclasses
    verbs:
      - get
  - apiGroups:
      - networking.k8s.io
    resources:
      - ingresses
    verbs:
      - list
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: lull-admission
  labels:
    app.kubernetes.io/part-of: lull
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: lull-admission
subjects:
  - kind: ServiceAccount
    name: lull-admission
    namespace: lull-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lull-admission
  namespace: kubegems-gateway
  labels:
    app.kubernetes.io/part-of: lull
rules:
  - apiGroups:
      - apps
    resources:
      - deployments
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: lull-admission
  namespace: kubegems-gateway
  labels:
    app.kubernetes.io/part-of: lull
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: lull-admission
subjects:
  - kind: ServiceAccount
    name: lull-admission
    namespace: lull-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: lull-admission
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
rules:
  - apiGroups:
      - ""
    resources:
      - secrets
    resourceNames:
      - lull-admission-tls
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: lull-admission
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: lull-admission
subjects:
  - kind: ServiceAccount
    name: lull-admission
    namespace: lull-system
---
apiVersion: v1
kind: Secret
metadata:
  name: lull-admission-tls
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
---
apiVersion: v1
kind: Service
metadata:
  name: admission
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    app.kubernetes.io/name: lull-admission
spec:
  selector:
    app.kubernetes.io/name: lull-admission
  ports:
    - name: https
      port: 443
      targetPort: 8443
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: admission
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: lull-admission
  template:
    metadata:
      labels:
        app.kubernetes.io/part-of: lull
        app.kubernetes.io/name: lull-admission
    spec:
      serviceAccountName: lull-admission
      containers:
        - name: lull
          image: lull:0.1.0
          args:
            - serve
            - admission
          env:
            - name: LULL_FUNCTIONS
              value: tenant-quota
            - name: PORT
              value: "8443"
            - name: NODE_OPTIONS
              value: --max-old-space-size=192
          resources:
            requests:
              cpu: 50m
              memory: 96Mi
            limits:
              cpu: "1"
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
            readOnlyRootFilesystem: true
          volumeMounts:
            - name: broker-token
              mountPath: /var/run/secrets/lull.dev/broker
              readOnly: true
          ports:
            - name: https
              containerPort: 8443
          startupProbe:
            httpGet:
              path: /health/liveness
              port: 8443
              scheme: HTTPS
            timeoutSeconds: 5
            periodSeconds: 1
            failureThreshold: 300
          readinessProbe:
            httpGet:
              path: /health/readiness
              port: 8443
              scheme: HTTPS
            timeoutSeconds: 5
          livenessProbe:
            httpGet:
              path: /health/liveness
              port: 8443
              scheme: HTTPS
            timeoutSeconds: 5
          lifecycle:
            preStop:
              sleep:
                seconds: 5
      volumes:
        - name: broker-token
          projected:
            sources:
              - serviceAccountToken:
                  audience: eventing.knative.dev/broker/lull-system/lull
                  expirationSeconds: 3600
                  path: token
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: lull-admission
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: admission
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: lull-admission
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: api-server
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: lull-admission
  policyTypes:
    - Ingress
  ingress:
    - ports:
        - protocol: TCP
          port: 8443
