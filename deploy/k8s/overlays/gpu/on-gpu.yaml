apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  strategy:
    rollingUpdate: {maxUnavailable: 1, maxSurge: 0} # an extra pod might wait for ever for a free GPU
  template:
    spec:
      nodeSelector: {nvidia.com/gpu.present: "true"}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: main
          image: fishway-cuda
          env:
            # `cuda` would stop the count when a driver breaks. This counts on the CPU, and an alert says so.
            - {name: FISHWAY_DEVICE, value: auto}
          resources:
            requests: {cpu: 500m, memory: 2Gi}
            limits: {memory: 4Gi, nvidia.com/gpu: 1}
