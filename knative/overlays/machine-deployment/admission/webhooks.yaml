# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: lull
  labels:
    app.kubernetes.io/part-of: lull
webhooks:
  - name: machinedeployments.machine-deployment.lull.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: lull-system
        name: admission
        path: /admission/validate/machinedeployments.machine-deployment.lull.dev
        port: 443
    rules:
      - apiGroups:
          - cluster.k8s.io
        apiVersions:
          - v1alpha1
        resources:
          - machinedeployments
        operations:
          - CREATE
          - UPDATE
        scope: Namespaced
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - lull-system
    matchConditions:
      - name: spec-changes
        expression: request.operation != 'UPDATE' || !has(object.spec) || !has(oldObject.spec) || object.spec != oldObject.spec
    failurePolicy: Ignore
    sideEffects: None
    timeoutSeconds: 10
  - name: machinesets.machine-deployment.lull.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: lull-system
        name: admission
        path: /admission/validate/machinesets.machine-deployment.lull.dev
        port: 443
    rules:
      - apiGroups:
          - cluster.k8s.io
        apiVersions:
          - v1alpha1
        resources:
          - machinesets
        operations:
          - CREATE
          - UPDATE
        scope: Namespaced
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - lull-system
    matchConditions:
      - name: spec-changes
        expression: request.operation != 'UPDATE' || !has(object.spec) || !has(oldObject.spec) || object.spec != oldObject.spec
    failurePolicy: Ignore
    sideEffects: None
    timeoutSeconds: 10
