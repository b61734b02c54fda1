# A pool of three workers. Change the kubelet's version to watch it roll, one Machine at a time.
apiVersion: v1
kind: Namespace
metadata:
  name: demo-machines
---
apiVersion: cluster.k8s.io/v1alpha1
kind: MachineDeployment
metadata:
  name: workers
  namespace: demo-machines
spec:
  replicas: 3
  selector:
    matchLabels: { pool: workers }
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  template:
    metadata:
      labels: { pool: workers }
    spec:
      providerSpec:
        value: { cloudProvider: simulated, operatingSystem: ubuntu }
      versions:
        kubelet: 1.33.4
