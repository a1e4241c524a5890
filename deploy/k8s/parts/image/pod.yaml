apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      securityContext: {runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001}
      containers:
        - name: main
          image: fishway
          terminationMessagePolicy: FallbackToLogsOnError
          env:
            - {name: FISHWAY_CERTS, value: /etc/fishway/certs}
            - {name: FISHWAY_DEVICE, value: cpu}
          volumeMounts:
            - {name: certs, mountPath: /etc/fishway/certs, readOnly: true}
      volumes:
        - name: certs
          secret: {secretName: service-tls, defaultMode: 0440}
