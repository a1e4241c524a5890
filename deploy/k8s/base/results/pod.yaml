apiVersion: apps/v1
kind: Deployment
metadata:
  name: fishway
spec:
  template:
    spec:
      containers:
        - name: main
          args: [run, results, --config, /etc/fishway/settings/sites.yaml]
          resources:
            requests: {cpu: 100m, memory: 192Mi}
            limits: {memory: 1Gi}
