apiVersion: apps/v1
kind: Deployment
metadata:
  name: fishway
spec:
  template:
    spec:
      containers:
        - name: main
          args: [run, detector]
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
