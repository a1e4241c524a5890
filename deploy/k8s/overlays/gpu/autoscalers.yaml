# A GPU stage's CPU use says little of its load. These add a replica when each is busy for over 60% of the time.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: fishway-detector
spec:
  scaleTargetRef: {name: fishway-detector}
  minReplicaCount: 1
  maxReplicaCount: 4
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus.fishway.svc:9090
        query: sum(rate(fishway_stage_busy_seconds_total{stage="detector"}[2m]))
        threshold: "0.6"
        ignoreNullValues: "false" # missing figures must not read as no load
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: fishway-embedder
spec:
  scaleTargetRef: {name: fishway-embedder}
  minReplicaCount: 1
  maxReplicaCount: 2
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus.fishway.svc:9090
        query: sum(rate(fishway_stage_busy_seconds_total{stage="embedder"}[2m]))
        threshold: "0.6"
        ignoreNullValues: "false" # missing figures must not read as no load
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: keda-to-prometheus
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: prometheus}
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: keda}
      ports: [{port: 9090}]
