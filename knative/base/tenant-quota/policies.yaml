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
