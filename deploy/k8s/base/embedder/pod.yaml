apiVersion: apps/v1
kind: Deployment
metadata:
  name: fishway
spec:
  template:
    spec:
      containers:
        - name: main
          args: [run, embedder]
          resources:
            requests: {cpu: 50m, memory: 256Mi}
            limits: {memory: 1Gi}
