# Keep maxReplicaCount within the number of partitions. With TLS or SASL, add a TriggerAuthentication.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: tocsin-features}
spec:
  scaleTargetRef: {name: tocsin-features}
  minReplicaCount: 1
  maxReplicaCount: 6
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: TOCSIN_BROKERS
        consumerGroup: tocsin.features
        offsetResetPolicy: earliest
        # Events for each replica.
        lagThreshold: "5000"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: tocsin-detect}
spec:
  scaleTargetRef: {name: tocsin-detect}
  minReplicaCount: 1
  maxReplicaCount: 6
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: TOCSIN_BROKERS
        consumerGroup: tocsin.detect
        offsetResetPolicy: earliest
        # Batches for each replica. Times maxReplicaCount, it must stay under the backlog_batches setting.
        lagThreshold: "40"
