# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: sites
  namespace: lull-system
  labels:
    app.kubernetes.io/part-of: lull
    networking.knative.dev/visibility: cluster-local
    app.kubernetes.io/component: function
    lull.dev/function: sites
spec:
  template:
    metadata:
      labels:
        app.kubernetes.io/part-of: lull
        lull.dev/function: sites
      annotations:
        autoscaling.knative.dev/window: 10s
        autoscaling.knative.dev/max-scale: "1"
        autoscaling.knative.dev/target-burst-capacity: "-1"
    spec:
      serviceAccountName: lull-sites
      containers:
        - name: lull
          image: lull:0.1.0
          args:
            - serve
            - sites
          env:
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
          readinessProbe:
            httpGet:
              path: /health/readiness
          livenessProbe:
            httpGet:
              path: /health/liveness
            timeoutSeconds: 5
      volumes:
        - name: broker-token
          projected:
            sources:
              - serviceAccountToken:
                  audience: eventing.knative.dev/broker/lull-system/lull
                  expirationSeconds: 3600
                  path: token
      timeoutSeconds: 60
