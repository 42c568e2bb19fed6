apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: tocsin-detect}
      spec:
        template:
          spec:
            containers:
              - name: tocsin
                args: [worker, --stages, detect, --device, cuda]
                resources:
                  requests: {cpu: "2", memory: 6Gi}
                  limits: {cpu: "2", memory: 6Gi, nvidia.com/gpu: 1}
