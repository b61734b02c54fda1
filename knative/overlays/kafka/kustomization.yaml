# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base/bundle-state
  - ../../base/machine-deployment
  - ../../base/sites
  - ../../base/tenancy
  - ../../base/tenant-quota
  - ../../base/core
  - broker
  - ../../base/admission
  - ../../base/sources
