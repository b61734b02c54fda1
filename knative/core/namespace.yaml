# Generated from the functions' declarations by `npm run generate`. Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  name: lull-system
  labels:
    app.kubernetes.io/part-of: lull
