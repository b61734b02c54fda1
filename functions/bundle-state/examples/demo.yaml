# A small application, and a bundle that reports on everything labelled app=shop.
apiVersion: v1
kind: Namespace
metadata:
  name: demo
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop-settings
  namespace: demo
  labels: { app: shop }
data:
  greeting: hello
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
  namespace: demo
  labels: { app: shop }
spec:
  replicas: 2
  selector:
    matchLabels: { app: shop }
  template:
    metadata:
      labels: { app: shop }
    spec:
      containers:
        - name: web
          image: nginx:1.27
---
apiVersion: v1
kind: Service
metadata:
  name: shop
  namespace: demo
  labels: { app: shop }
spec:
  selector: { app: shop }
  ports:
    - port: 80
---
apiVersion: k8splugin.io/v1alpha1
kind: ResourceBundleState
metadata:
  name: shop
  namespace: demo
spec:
  selector:
    matchLabels: { app: shop }
