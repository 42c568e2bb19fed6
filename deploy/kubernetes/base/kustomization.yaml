# Needs KEDA, and a Secret named tocsin with TOCSIN_DATABASE, TOCSIN_ELASTICSEARCH, TOCSIN_TOKENS and any
# TOCSIN_KAFKA_* credentials.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [workers.yaml, dashboard.yaml, scaling.yaml, topics.yaml]
images:
  - {name: tocsin, newTag: 0.1.0}
configMapGenerator:
  - name: tocsin
    literals:
      - TOCSIN_BROKERS=kafka:9092
      - TOCSIN_METRICS_HOST=0.0.0.0
      - TOCSIN_METRICS_PORT=9464
patches:
  - {path: every-pod.yaml, target: {kind: Deployment|Job}}
  - {path: every-worker.yaml, target: {kind: Deployment, name: tocsin-(features|detect|rank|evidence)}}
