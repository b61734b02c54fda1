# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: lull
  labels:
    app.kubernetes.io/part-of: lull
webhooks:
  - name: controllers.tenancy.lull.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: lull-system
        name: admission
        path: /admission/validate/controllers.tenancy.lull.dev
        port: 443
    rules:
      - apiGroups:
          - multitenancy.dev
        apiVersions:
          - v1alpha1
        resources:
          - controllers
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
