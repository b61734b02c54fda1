# Two stores, each with its own tills and its own hosts file. The Nodes stand in for real ones.
apiVersion: v1
kind: Namespace
metadata:
  name: demo-sites
---
apiVersion: v1
kind: Node
metadata:
  name: harbour-1
  labels:
    example.com/store: harbour
status:
  conditions:
    - { type: Ready, status: "True" }
---
apiVersion: v1
kind: Node
metadata:
  name: station-1
  labels:
    example.com/store: station
status:
  conditions:
    - { type: Ready, status: "True" }
---
apiVersion: site.superedge.io/v1alpha2
kind: NodeUnit
metadata:
  name: harbour
spec:
  selector:
    matchLabels:
      example.com/store: harbour
  setNode:
    labels:
      example.com/uplink: satellite
---
apiVersion: site.superedge.io/v1alpha2
kind: NodeUnit
metadata:
  name: station
spec:
  nodes: [station-1]
---
apiVersion: site.superedge.io/v1alpha2
kind: NodeGroup
metadata:
  name: stores
spec:
  nodeUnits: [harbour, station]
---
apiVersion: apps.superedge.io/v1
kind: EDeployment
metadata:
  name: till
  namespace: demo-sites
spec:
  placement:
    nodeGroups: [stores]
  replicas: 1
  overrides:
    - targets: [station]
      replicas: 2
  selector:
    matchLabels:
      app: till
  template:
    metadata:
      labels:
        app: till
    spec:
      containers:
        - name: main
          image: nginx:1.27
---
apiVersion: v1
kind: Service
metadata:
  name: till
  namespace: demo-sites
  labels:
    lull.dev/site-hosts: "true"
spec:
  clusterIP: None
  selector:
    app: till
  ports:
    - port: 80
