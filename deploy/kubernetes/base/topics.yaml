apiVersion: batch/v1
kind: Job
metadata: {name: tocsin-topics}
spec:
  ttlSecondsAfterFinished: 60
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: tocsin
          args: [topics, create]
