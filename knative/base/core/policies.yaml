# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: lull-triggers
  labels:
    app.kubernetes.io/part-of: lull
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    objectSelector: {}
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: lull-system
    resourceRules:
      - apiGroups:
          - eventing.knative.dev
        apiVersions:
          - v1
        resources:
          - triggers
        operations:
          - UPDATE
        scope: Namespaced
  matchConditions:
    - name: from-a-function
      expression: request.userInfo.username.startsWith('system:serviceaccount:lull-system:lull-')
  variables:
    - name: caller
      expression: request.userInfo.username.substring(39)
  validations:
    - expression: object.spec.?broker == oldObject.spec.?broker && object.spec.?brokerRef == oldObject.spec.?brokerRef && object.spec.?subscriber == oldObject.spec.?subscriber && object.spec.?delivery == oldObject.spec.?delivery
      message: a function may change only its Trigger's filters
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lull-triggers
  labels:
    app.kubernetes.io/part-of: lull
spec:
  policyName: lull-triggers
  validationActions:
    - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: lull-alarms
  labels:
    app.kubernetes.io/part-of: lull
spec:
  failurePolicy: Fail
  matchConstraints:
    matchPolicy: Equivalent
    objectSelector: {}
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: lull-system
    resourceRules:
      - apiGroups:
          - sources.knative.dev
        apiVersions:
          - v1
        resources:
          - pingsources
        operations:
          - CREATE
          - UPDATE
          - DELETE
        scope: Namespaced
  matchConditions:
    - name: from-a-function
      expression: request.userInfo.username.startsWith('system:serviceaccount:lull-system:lull-')
  variables:
    - name: caller
      expression: request.userInfo.username.substring(39)
  validations:
    - expression: request.name == variables.caller + '-catch-up' || request.name.startsWith(variables.caller + '-alarm-')
      message: a function may write only its own alarms
    - expression: request.operation == 'DELETE' || (!has(object.spec.sink.uri) && object.spec.sink.ref.apiVersion == 'eventing.knative.dev/v1' && object.spec.sink.ref.kind == 'Broker' && object.spec.sink.ref.name == 'lull' && object.spec.sink.ref.?namespace.orValue('lull-system') == 'lull-system' && size(object.spec.ceOverrides.extensions) == 1 && object.spec.ceOverrides.extensions.lullfunction == variables.caller)
      message: an alarm must go to its own function, through lull's Broker
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: lull-alarms
  labels:
    app.kubernetes.io/part-of: lull
spec:
  policyName: lull-alarms
  validationActions:
    - Deny
