apiVersion: apps/v1
kind: Deployment
metadata:
  name: fishway
spec:
  template:
    spec:
      containers:
        - name: main
          args: [run, ingest, --config, /etc/fishway/settings/sites.yaml]
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
          env:
            - name: FISHWAY_REPLICA
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']"}
          volumeMounts:
            - {name: spool, mountPath: /var/lib/fishway}
            - {name: cameras, mountPath: /etc/fishway/cameras, readOnly: true}
      volumes:
        - name: cameras # their passwords
          secret: {secretName: cameras, optional: true, defaultMode: 0440}
