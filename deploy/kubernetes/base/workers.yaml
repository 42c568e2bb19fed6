apiVersion: apps/v1
kind: Deployment
metadata: {name: tocsin-features}
spec:
  selector:
    matchLabels: {app: tocsin, stage: features}
  template:
    metadata:
      labels: {app: tocsin, stage: features}
    spec:
      containers:
        - name: tocsin
          args: [worker, --stages, features]
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {cpu: "2", memory: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: tocsin-detect}
spec:
  selector:
    matchLabels: {app: tocsin, stage: detect}
  template:
    metadata:
      labels: {app: tocsin, stage: detect}
    spec:
      containers:
        - name: tocsin
          args: [worker, --stages, detect]
          resources:
            requests: {cpu: "4", memory: 8Gi}
            limits: {cpu: "4", memory: 8Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: tocsin-rank}
spec:
  # One writes, and the other stands by.
  replicas: 2
  selector:
    matchLabels: {app: tocsin, stage: rank}
  template:
    metadata:
      labels: {app: tocsin, stage: rank}
    spec:
      containers:
        - name: tocsin
          args: [worker, --stages, rank]
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {cpu: "2", memory: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: tocsin-evidence}
spec:
  replicas: 1
  selector:
    matchLabels: {app: tocsin, stage: evidence}
  template:
    metadata:
      labels: {app: tocsin, stage: evidence}
    spec:
      containers:
        - name: tocsin
          args: [worker, --stages, evidence]
          resources:
            requests: {cpu: "2", memory: 3Gi}
            limits: {cpu: "2", memory: 3Gi}
