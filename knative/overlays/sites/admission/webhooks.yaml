# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: lull
  labels:
    app.kubernetes.io/part-of: lull
webhooks:
  - name: nodeunits.sites.lull.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: lull-system
        name: admission
        path: /admission/validate/nodeunits.sites.lull.dev
        port: 443
    rules:
      - apiGroups:
          - site.superedge.io
        apiVersions:
          - v1alpha2
        resources:
          - nodeunits
        operations:
          - CREATE
          - UPDATE
        scope: Cluster
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - lull-system
    matchConditions:
      - name: spec-changes
        expression: request.operation != 'UPDATE' || !has(object.spec) || !has(oldObject.spec) || object.spec != oldObject.spec
    failurePolicy: Fail
    sideEffects: None
    timeoutSeconds: 10
  - name: optional.nodeunits.sites.lull.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: lull-system
        name: admission
        path: /admission/validate/optional.nodeunits.sites.lull.dev
        port: 443
    rules:
      - apiGroups:
          - site.superedge.io
        apiVersions:
          - v1alpha2
        resources:
          - nodeunits
        operations:
          - DELETE
        scope: Cluster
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
  - name: nodegroups.sites.lull.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: lull-system
        name: admission
        path: /admission/validate/nodegroups.sites.lull.dev
        port: 443
    rules:
      - apiGroups:
          - site.superedge.io
        apiVersions:
          - v1alpha2
        resources:
          - nodegroups
        operations:
          - CREATE
          - UPDATE
        scope: Cluster
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - lull-system
    matchConditions:
      - name: spec-changes
        expression: request.operation != 'UPDATE' || !has(object.spec) || !has(oldObject.spec) || object.spec != oldObject.spec
    failurePolicy: Fail
    sideEffects: None
    timeoutSeconds: 10
  - name: optional.nodegroups.sites.lull.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: lull-system
        name: admission
        path: /admission/validate/optional.nodegroups.sites.lull.dev
        port: 443
    rules:
      - apiGroups:
          - site.superedge.io
        apiVersions:
          - v1alpha2
        resources:
          - nodegroups
        operations:
          - DELETE
        scope: Cluster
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
  - name: edeployments.sites.lull.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: lull-system
        name: admission
        path: /admission/validate/edeployments.sites.lull.dev
        port: 443
    rules:
      - apiGroups:
          - apps.superedge.io
        apiVersions:
          - v1
        resources:
          - edeployments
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
    failurePolicy: Fail
    sideEffects: None
    timeoutSeconds: 10
