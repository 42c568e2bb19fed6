# Put an Ingress with TLS in front of this Service.
apiVersion: v1
kind: Service
metadata: {name: tocsin-dashboard}
spec:
  selector: {app: tocsin, stage: dashboard}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: tocsin-dashboard}
spec:
  selector:
    matchLabels: {app: tocsin, stage: dashboard}
  template:
    metadata:
      labels: {app: tocsin, stage: dashboard}
    spec:
      containers:
        - name: tocsin
          args: [serve, --host, 0.0.0.0]
          ports:
            - {name: http, containerPort: 8040}
          readinessProbe: {httpGet: {path: /, port: http}, periodSeconds: 10, timeoutSeconds: 5}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {cpu: "1", memory: 1Gi}
