apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: fishway
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: fishway}
  minReplicas: 1
  maxReplicas: 8
  metrics:
    - type: Resource
      resource:
        name: cpu
        # In cores, not as a share of the request: a Python process is full at about one.
        target: {type: AverageValue, averageValue: 600m}
