apiVersion: apps/v1
kind: Deployment
metadata:
  name: fishway
spec:
  # Its volume holds the OPC UA certificate that clients have trusted, and those of the clients.
  replicas: 1
  strategy: {type: Recreate, rollingUpdate: null}
  template:
    spec:
      containers:
        - name: main
          args: [run, scada, --config, /etc/fishway/settings/sites.yaml]
          env:
            - {name: FISHWAY_SCADA__OPCUA__LISTEN, value: "0.0.0.0:4840"}
          ports:
            - {name: opcua, containerPort: 4840}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: trust, mountPath: /var/lib/fishway}
      volumes:
        - {name: trust, persistentVolumeClaim: {claimName: trust}}
        - {name: certs, secret: {secretName: scada-tls}}
