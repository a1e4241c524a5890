apiVersion: apps/v1
kind: Deployment
metadata:
  name: fishway
spec:
  template:
    spec:
      containers:
        - name: main
          args: [run, enhancer]
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 1Gi}
