# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: lull-namespace-marks
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    objectSelector: {}
    namespaceSelector: {}
    resourceRules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        resources:
          - namespaces
          - namespaces/status
          - namespaces/finalize
        operations:
          - CREATE
          - UPDATE
          - DELETE
        scope: Cluster
  variables:
    - name: labels
      expression: "(object == null ? {} : object.metadata.?labels.orValue({}))"
    - name: annotations
      expression: "(object == null ? {} : object.metadata.?annotations.orValue({}))"
    - name: oldLabels
      expression: "(oldObject == null ? {} : oldObject.metadata.?labels.orValue({}))"
    - name: oldAnnotations
      expression: "(oldObject == null ? {} : oldObject.metadata.?annotations.orValue({}))"
    - name: isClaimed
      expression: "'gems.kubegems.io/environment' in variables.oldLabels || 'lull.dev/environment-uid' in variables.oldAnnotations"
    - name: keepsMarks
      expression: '["gems.kubegems.io/tenant","gems.kubegems.io/project","gems.kubegems.io/environment","gems.kubegems.io/plugins"].all(key, variables.labels[?key] == variables.oldLabels[?key]) && ["lull.dev/environment-uid","lull.dev/deletable","lull.dev/kept-labels","lull.dev/kept-annotations"].all(key, variables.annotations[?key] == variables.oldAnnotations[?key])'
    - name: isPlatform
      expression: authorizer.group('gems.kubegems.io').resource('environments').check('patch').allowed()
    - name: mayEditAll
      expression: authorizer.group('').resource('namespaces').check('patch').allowed() || authorizer.group('').resource('namespaces').check('update').allowed()
  validations:
    - expression: object == null || !variables.isClaimed || (variables.keepsMarks && object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences) || variables.isPlatform
      message: changing lull's labels, annotations or owners on an Environment's namespace needs the right to patch all Environments
    - expression: object == null || !variables.isClaimed || (variables.oldAnnotations[?'lull.dev/kept-labels'].orValue('').split(',').all(key, variables.labels[?key] == variables.oldLabels[?key]) && variables.oldAnnotations[?'lull.dev/kept-annotations'].orValue('').split(',').all(key, variables.annotations[?key] == variables.oldAnnotations[?key])) || variables.isPlatform
      message: changing what namespaceMetadata keeps on a namespace needs the right to patch all Environments
    - expression: object == null || variables.keepsMarks || variables.isPlatform || variables.mayEditAll
      message: setting lull's labels or annotations on a namespace needs the right to patch all namespaces
    - expression: "!variables.isClaimed || (object != null && object.?spec.?finalizers == oldObject.?spec.?finalizers) || authorizer.group('').resource('namespaces').check('delete').allowed()"
      message: deleting or finalizing an Environment's namespace needs the right to delete all namespaces
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lull-namespace-marks
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  policyName: lull-namespace-marks
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: lull-namespace-children
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    objectSelector: {}
    namespaceSelector:
      matchExpressions:
        - key: gems.kubegems.io/environment
          operator: Exists
    resourceRules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        resources:
          - resourcequotas
          - resourcequotas/status
        operations:
          - CREATE
          - UPDATE
          - DELETE
        scope: Namespaced
      - apiGroups:
          - ""
        apiVersions:
          - v1
        resources:
          - limitranges
        operations:
          - CREATE
          - UPDATE
          - DELETE
        scope: Namespaced
      - apiGroups:
          - networking.k8s.io
        apiVersions:
          - v1
        resources:
          - networkpolicies
        operations:
          - CREATE
          - UPDATE
          - DELETE
        scope: Namespaced
      - apiGroups:
          - rbac.authorization.k8s.io
        apiVersions:
          - v1
        resources:
          - rolebindings
        operations:
          - CREATE
          - UPDATE
          - DELETE
        scope: Namespaced
  matchConditions:
    - name: has-marks
      expression: "(oldObject != null && oldObject.metadata.?ownerReferences.orValue([]).exists(owner, owner.apiVersion.startsWith('gems.kubegems.io/'))) || 'lull.dev/made-as' in (oldObject == null ? {} : oldObject.metadata.?annotations.orValue({})) || (request.kind.kind in [\"ResourceQuota\",\"LimitRange\"] && 'gems.kubegems.io/environment' in (oldObject == null ? {} : oldObject.metadata.?labels.orValue({}))) || (oldObject != null && oldObject.metadata.?name.orValue('').startsWith('lull-tenant:')) || (object != null && object.metadata.?ownerReferences.orValue([]).exists(owner, owner.apiVersion.startsWith('gems.kubegems.io/'))) || 'lull.dev/made-as' in (object == null ? {} : object.metadata.?annotations.orValue({})) || (request.kind.kind in [\"ResourceQuota\",\"LimitRange\"] && 'gems.kubegems.io/environment' in (object == null ? {} : object.metadata.?labels.orValue({}))) || (object != null && object.metadata.?name.orValue('').startsWith('lull-tenant:'))"
  validations:
    - expression: authorizer.group(request.resource.group).resource(request.resource.resource).subresource(request.?subResource.orValue('')).check(request.operation.lowerAscii()).allowed() || (request.operation == 'UPDATE' && authorizer.group(request.resource.group).resource(request.resource.resource).subresource(request.?subResource.orValue('')).check('patch').allowed())
      message: this object is lull's, or has lull's marks, so writing it needs a right in all namespaces
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lull-namespace-children
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  policyName: lull-namespace-children
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: lull-self-service
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    objectSelector: {}
    namespaceSelector: {}
    resourceRules:
      - apiGroups:
          - gems.kubegems.io
        apiVersions:
          - v1beta1
        resources:
          - environments
        operations:
          - CREATE
          - UPDATE
          - DELETE
        scope: Cluster
  matchConditions:
    - name: from-a-tenant
      expression: "!authorizer.group('gems.kubegems.io').resource('environments').check('patch').allowed()"
    - name: has-a-role
      expression: authorizer.group('gems.kubegems.io').resource('environments').check('self-serve').allowed()
  validations:
    - expression: "false"
      message: self-service is off, since LULL_TENANT_ACCESS is not true
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lull-self-service
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  policyName: lull-self-service
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: lull-tenant-quota-namespaces
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    objectSelector: {}
    namespaceSelector: {}
    resourceRules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        resources:
          - namespaces
        operations:
          - CREATE
          - UPDATE
          - DELETE
        scope: Cluster
  matchConditions:
    - name: from-tenant-quota
      expression: request.userInfo.username == 'system:serviceaccount:lull-system:lull-tenant-quota'
  variables:
    - name: labels
      expression: "(object == null ? {} : object.metadata.?labels.orValue({}))"
    - name: annotations
      expression: "(object == null ? {} : object.metadata.?annotations.orValue({}))"
    - name: oldLabels
      expression: "(oldObject == null ? {} : oldObject.metadata.?labels.orValue({}))"
    - name: oldAnnotations
      expression: "(oldObject == null ? {} : oldObject.metadata.?annotations.orValue({}))"
    - name: name
      expression: "(object == null ? oldObject : object).metadata.name"
  validations:
    - expression: "variables.name == 'kubegems-gateway' || !((variables.name.matches('^(kube|knative)-') || variables.name in [\"default\",\"lull-system\"] || 'gems.kubegems.io/plugins' in (oldObject == null ? {} : oldObject.metadata.?labels.orValue({}))) && !('lull.dev/environment-uid' in (oldObject == null ? {} : oldObject.metadata.?annotations.orValue({})) || 'gems.kubegems.io/environment' in (oldObject == null ? {} : oldObject.metadata.?labels.orValue({}))))"
      message: tenant-quota may not write a protected namespace
    - expression: "variables.name != 'kubegems-gateway' || (object != null && (oldObject == null ? variables.labels[?'pod-security.kubernetes.io/enforce'].orValue('') == 'baseline' : (variables.labels.filter(key, key != 'gems.kubegems.io/plugins') + variables.oldLabels.filter(key, key != 'gems.kubegems.io/plugins')).all(key, variables.labels[?key] == variables.oldLabels[?key]) && object.metadata.?annotations == oldObject.metadata.?annotations && object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences))"
      message: tenant-quota may only make kubegems-gateway, and set its label gems.kubegems.io/plugins
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lull-tenant-quota-namespaces
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  policyName: lull-tenant-quota-namespaces
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: lull-tenant-quota-contents
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    objectSelector: {}
    namespaceSelector: {}
    resourceRules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        resources:
          - resourcequotas
        operations:
          - CREATE
          - UPDATE
          - DELETE
        scope: Namespaced
      - apiGroups:
          - ""
        apiVersions:
          - v1
        resources:
          - limitranges
        operations:
          - CREATE
          - UPDATE
          - DELETE
        scope: Namespaced
      - apiGroups:
          - networking.k8s.io
        apiVersions:
          - v1
        resources:
          - networkpolicies
        operations:
          - CREATE
          - UPDATE
          - DELETE
        scope: Namespaced
      - apiGroups:
          - rbac.authorization.k8s.io
        apiVersions:
          - v1
        resources:
          - rolebindings
        operations:
          - CREATE
          - UPDATE
          - DELETE
        scope: Namespaced
      - apiGroups:
          - ""
        apiVersions:
          - v1
        resources:
          - serviceaccounts
        operations:
          - UPDATE
        scope: Namespaced
  matchConditions:
    - name: from-tenant-quota
      expression: request.userInfo.username == 'system:serviceaccount:lull-system:lull-tenant-quota'
  variables:
    - name: name
      expression: request.namespace
  validations:
    - expression: "(variables.name == 'kubegems-gateway' ? request.kind.kind in [\"ServiceAccount\",\"RoleBinding\"] : !((variables.name.matches('^(kube|knative)-') || variables.name in [\"default\",\"lull-system\"] || 'gems.kubegems.io/plugins' in (namespaceObject == null ? {} : namespaceObject.metadata.?labels.orValue({}))) && !('lull.dev/environment-uid' in (namespaceObject == null ? {} : namespaceObject.metadata.?annotations.orValue({})) || 'gems.kubegems.io/environment' in (namespaceObject == null ? {} : namespaceObject.metadata.?labels.orValue({}))))) || (object != null && (oldObject != null && oldObject.metadata.?ownerReferences.orValue([]).exists(owner, owner.apiVersion.startsWith('gems.kubegems.io/'))) && object.?spec == oldObject.?spec && object.?subjects == oldObject.?subjects && object.?imagePullSecrets == oldObject.?imagePullSecrets)"
      message: tenant-quota may not write in a protected namespace
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lull-tenant-quota-contents
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  policyName: lull-tenant-quota-contents
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: lull-tenant-quota-bindings
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    objectSelector: {}
    namespaceSelector: {}
    resourceRules:
      - apiGroups:
          - rbac.authorization.k8s.io
        apiVersions:
          - v1
        resources:
          - clusterrolebindings
        operations:
          - CREATE
          - UPDATE
          - DELETE
        scope: Cluster
      - apiGroups:
          - rbac.authorization.k8s.io
        apiVersions:
          - v1
        resources:
          - rolebindings
        operations:
          - CREATE
          - UPDATE
          - DELETE
        scope: Namespaced
  matchConditions:
    - name: from-tenant-quota
      expression: request.userInfo.username == 'system:serviceaccount:lull-system:lull-tenant-quota'
  variables:
    - name: name
      expression: "(object == null ? oldObject : object).metadata.?name.orValue('')"
    - name: place
      expression: request.?namespace.orValue('')
  validations:
    - expression: "(variables.name.startsWith('lull-gateway:') && (object == null || (object.roleRef.name.startsWith('lull-gateway') && object.?subjects.orValue([]).all(each, each.kind == 'ServiceAccount' && each.?namespace.orValue('') == 'kubegems-gateway')))) || (variables.name.startsWith('lull-tenant:') && (variables.place == '' ? (object == null ? oldObject : object).roleRef.name == variables.name : variables.place != 'kubegems-gateway')) || (object != null && (oldObject != null && oldObject.metadata.?ownerReferences.orValue([]).exists(owner, owner.apiVersion.startsWith('gems.kubegems.io/'))) && object.?subjects == oldObject.?subjects)"
      message: tenant-quota may write only the bindings of gateways and of tenants' people
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lull-tenant-quota-bindings
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  policyName: lull-tenant-quota-bindings
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: lull-tenant-quota-roles
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    objectSelector: {}
    namespaceSelector: {}
    resourceRules:
      - apiGroups:
          - rbac.authorization.k8s.io
        apiVersions:
          - v1
        resources:
          - clusterroles
        operations:
          - CREATE
          - UPDATE
          - DELETE
        scope: Cluster
  matchConditions:
    - name: from-tenant-quota
      expression: request.userInfo.username == 'system:serviceaccount:lull-system:lull-tenant-quota'
  variables:
    - name: name
      expression: "(object == null ? oldObject : object).metadata.?name.orValue('')"
  validations:
    - expression: variables.name.startsWith('lull-tenant:') && (object == null || object.?rules.orValue([]).all(rule, rule.?apiGroups.orValue([]) == ['gems.kubegems.io']))
      message: tenant-quota may write only the roles of tenants' people, with rules for its own kinds
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lull-tenant-quota-roles
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  policyName: lull-tenant-quota-roles
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: lull-gateway-classes
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    objectSelector: {}
    namespaceSelector: {}
    resourceRules:
      - apiGroups:
          - networking.k8s.io
        apiVersions:
          - v1
        resources:
          - ingressclasses
        operations:
          - CREATE
          - UPDATE
          - DELETE
        scope: Cluster
  matchConditions:
    - name: from-tenant-quota
      expression: request.userInfo.username == 'system:serviceaccount:lull-system:lull-tenant-quota'
  validations:
    - expression: "(oldObject == null ? object : oldObject).spec.controller.startsWith('kubegems.io/ingress-nginx-')"
      message: tenant-quota may write only the IngressClasses of gateways
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lull-gateway-classes
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  policyName: lull-gateway-classes
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: lull-gateway-workloads
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    objectSelector: {}
    namespaceSelector: {}
    resourceRules:
      - apiGroups:
          - apps
        apiVersions:
          - v1
        resources:
          - deployments
        operations:
          - CREATE
          - UPDATE
        scope: Namespaced
  matchConditions:
    - name: from-tenant-quota
      expression: request.userInfo.username == 'system:serviceaccount:lull-system:lull-tenant-quota'
    - name: sets-pods
      expression: oldObject == null || object.spec.template.spec != oldObject.spec.template.spec
  validations:
    - expression: "!object.spec.template.spec.?hostNetwork.orValue(false) && !object.spec.template.spec.?hostPID.orValue(false) && !object.spec.template.spec.?hostIPC.orValue(false) && object.spec.template.spec.?volumes.orValue([]).all(each, !has(each.hostPath)) && (object.spec.template.spec.containers + object.spec.template.spec.?initContainers.orValue([])).all(each, !each.?securityContext.?privileged.orValue(false))"
      message: a gateway may not reach into its Node
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lull-gateway-workloads
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  policyName: lull-gateway-workloads
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: lull-gateway-ingresses
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  failurePolicy: Fail
  paramKind:
    apiVersion: networking.k8s.io/v1
    kind: IngressClass
  matchConstraints:
    matchPolicy: Equivalent
    objectSelector: {}
    namespaceSelector: {}
    resourceRules:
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
  matchConditions:
    - name: has-the-class
      expression: object.?spec.?ingressClassName.orValue(object.metadata.?annotations[?'kubernetes.io/ingress.class'].orValue('')) == params.metadata.name
    - name: is-a-gateways-class
      expression: params.spec.controller.startsWith('kubegems.io/ingress-nginx-') && (params.metadata.?labels[?'gems.kubegems.io/tenant'].hasValue() || params.metadata.?annotations[?'lull.dev/made-as'].hasValue())
    - name: is-not-shared
      expression: params.metadata.?labels[?'gems.kubegems.io/tenant'].orValue('') != 'notenant' && params.metadata.?annotations[?'lull.dev/shared'].orValue('') != 'true'
  variables:
    - name: isOwn
      expression: params.metadata.?labels[?'gems.kubegems.io/tenant'].hasValue() && namespaceObject.metadata.?labels[?'gems.kubegems.io/tenant'] == params.metadata.?labels[?'gems.kubegems.io/tenant']
    - name: isStored
      expression: oldObject != null && oldObject.?spec.?ingressClassName.orValue(oldObject.metadata.?annotations[?'kubernetes.io/ingress.class'].orValue('')) == params.metadata.name
    - name: oldRules
      expression: oldObject.spec.?rules.orValue([])
  validations:
    - expression: variables.isOwn || variables.isStored
      message: "this class's gateway takes only Ingresses from its own tenant's namespaces: use a gateway of this namespace's tenant, or a shared one"
    - expression: variables.isOwn || !variables.isStored || (object.spec.?rules == oldObject.spec.?rules || object.spec.?rules.orValue([]).all(rule, variables.oldRules.exists(old, old.?host == rule.?host) && rule.?http.?paths.orValue([]).all(path, variables.oldRules.exists(old, old.?host == rule.?host && old.?http.?paths.orValue([]).exists(each, each.?path == path.?path && each.?pathType == path.?pathType))))) && (!has(object.spec.defaultBackend) || has(oldObject.spec.defaultBackend)) && (object.spec.?tls.orValue([]).all(tls, oldObject.spec.?tls.orValue([]).exists(old, old.?hosts == tls.?hosts) || (has(tls.hosts) && tls.hosts.all(host, oldObject.spec.?tls.orValue([]).exists(old, host in old.?hosts.orValue([])))))) && (object.metadata.?annotations.orValue({}).all(key, !key.startsWith('nginx.ingress.kubernetes.io/') || oldObject.metadata.?annotations[?key] == object.metadata.?annotations[?key]))
      message: this Ingress is on another tenant's gateway, so it may not gain a host, a path or an nginx annotation
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lull-gateway-ingresses
  labels:
    app.kubernetes.io/part-of: lull
    lull.dev/function: tenant-quota
spec:
  policyName: lull-gateway-ingresses
  paramRef:
    selector: {}
    parameterNotFoundAction: Allow
  validationActions:
    - Deny
