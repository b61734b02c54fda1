apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      hello: {{ .Release.Name }}
  template:
    metadata:
      labels:
        hello: {{ .Release.Name }}
    spec:
      containers:
        - name: server
          image: {{ .Values.image }}
          volumeMounts:
            - name: page
              mountPath: /usr/share/nginx/html
      volumes:
        - name: page
          configMap:
            name: {{ .Release.Name }}
