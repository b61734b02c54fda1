apiVersion: banner.example.com/v1
kind: Banner
metadata:
  name: welcome
  namespace: default
spec:
  text: Hello from a controller that sleeps
