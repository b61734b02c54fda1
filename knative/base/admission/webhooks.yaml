# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: lull
  labels:
    app.kubernetes.io/part-of: lull
webhooks:
  - name: tenantresourcequotas.tenant-quota.lull.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: lull-system
        name: admission
        path: /admission/mutate/tenantresourcequotas.tenant-quota.lull.dev
        port: 443
    rules:
      - apiGroups:
          - gems.kubegems.io
        apiVersions:
          - v1beta1
        resources:
          - tenantresourcequotas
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
  - name: environments.tenant-quota.lull.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: lull-system
        name: admission
        path: /admission/mutate/environments.tenant-quota.lull.dev
        port: 443
    rules:
      - apiGroups:
          - gems.kubegems.io
        apiVersions:
          - v1beta1
        resources:
          - environments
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
  - name: tenantnetworkpolicies.tenant-quota.lull.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: lull-system
        name: admission
        path: /admission/mutate/tenantnetworkpolicies.tenant-quota.lull.dev
        port: 443
    rules:
      - apiGroups:
          - gems.kubegems.io
        apiVersions:
          - v1beta1
        resources:
          - tenantnetworkpolicies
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
  - name: tenantgateways.tenant-quota.lull.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: lull-system
        name: admission
        path: /admission/mutate/tenantgateways.tenant-quota.lull.dev
        port: 443
    rules:
      - apiGroups:
          - gems.kubegems.io
        apiVersions:
          - v1beta1
        resources:
          - tenantgateways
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
  - name: ingresses.tenant-quota.lull.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: lull-system
        name: admission
        path: /admission/mutate/ingresses.tenant-quota.lull.dev
        port: 443
    rules:
      - apiGroups:
          - networking.k8s.io
        apiVersions:
          - v1
        resources:
          - ingresses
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
    failurePolicy: Ignore
    sideEffects: None
    timeoutSeconds: 3
---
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
  - name: tenantgateways.tenant-quota.lull.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: lull-system
        name: admission
        path: /admission/validate/tenantgateways.tenant-quota.lull.dev
        port: 443
    rules:
      - apiGroups:
          - gems.kubegems.io
        apiVersions:
          - v1beta1
        resources:
          - tenantgateways
        operations:
          - CREATE
          - UPDATE
          - DELETE
        scope: Cluster
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - lull-system
    failurePolicy: Fail
    sideEffects: NoneOnDryRun
    timeoutSeconds: 10
  - name: tenants.tenant-quota.lull.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: lull-system
        name: admission
        path: /admission/validate/tenants.tenant-quota.lull.dev
        port: 443
    rules:
      - apiGroups:
          - gems.kubegems.io
        apiVersions:
          - v1beta1
        resources:
          - tenants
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
    failurePolicy: Ignore
    sideEffects: None
    timeoutSeconds: 10
  - name: tenantresourcequotas.tenant-quota.lull.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: lull-system
        name: admission
        path: /admission/validate/tenantresourcequotas.tenant-quota.lull.dev
        port: 443
    rules:
      - apiGroups:
          - gems.kubegems.io
        apiVersions:
          - v1beta1
        resources:
          - tenantresourcequotas
        operations:
          - CREATE
          - UPDATE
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
    failurePolicy: Fail
    sideEffects: None
    timeoutSeconds: 10
  - name: environments.tenant-quota.lull.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: lull-system
        name: admission
        path: /admission/validate/environments.tenant-quota.lull.dev
        port: 443
    rules:
      - apiGroups:
          - gems.kubegems.io
        apiVersions:
          - v1beta1
        resources:
          - environments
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
  - name: namespaces.tenant-quota.lull.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: lull-system
        name: admission
        path: /admission/validate/namespaces.tenant-quota.lull.dev
        port: 443
    rules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        resources:
          - namespaces
        operations:
          - DELETE
        scope: Cluster
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values:
            - lull-system
    objectSelector:
      matchExpressions:
        - key: gems.kubegems.io/environment
          operator: Exists
    failurePolicy: Ignore
    sideEffects: None
    timeoutSeconds: 3
  - name: tenantnetworkpolicies.tenant-quota.lull.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: lull-system
        name: admission
        path: /admission/validate/tenantnetworkpolicies.tenant-quota.lull.dev
        port: 443
    rules:
      - apiGroups:
          - gems.kubegems.io
        apiVersions:
          - v1beta1
        resources:
          - tenantnetworkpolicies
        operations:
          - CREATE
          - UPDATE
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
    failurePolicy: Fail
    sideEffects: None
    timeoutSeconds: 10
  - name: ingresses.tenant-quota.lull.dev
    admissionReviewVersions:
      - v1
    clientConfig:
      service:
        namespace: lull-system
        name: admission
        path: /admission/validate/ingresses.tenant-quota.lull.dev
        port: 443
    rules:
      - apiGroups:
          - networking.k8s.io
        apiVersions:
          - v1
        resources:
          - ingresses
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
    failurePolicy: Ignore
    sideEffects: None
    timeoutSeconds: 3
