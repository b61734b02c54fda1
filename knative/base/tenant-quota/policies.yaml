# Generated from the functions' declarations by `npm run generate`. Do not edit.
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
