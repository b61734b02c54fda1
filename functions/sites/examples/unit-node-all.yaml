# Optional: the unit of all Linux Nodes, which SuperEdge makes by itself. It labels every one of them.
apiVersion: site.superedge.io/v1alpha2
kind: NodeUnit
metadata:
  name: unit-node-all
spec:
  type: other
  selector:
    matchLabels:
      kubernetes.io/os: linux
