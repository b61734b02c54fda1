# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds.yaml
  - policies.yaml
  - rbac.yaml
  - eventing.yaml
  - service.yaml
