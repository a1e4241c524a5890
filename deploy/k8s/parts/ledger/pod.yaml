apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      labels: {fishway/uses-ledger: "true"}
    spec:
      containers:
        - name: main
          env:
            - name: FISHWAY_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: postgres, key: url}
          volumeMounts:
            - {name: clips, mountPath: /var/lib/fishway}
            - {name: postgres-authority, mountPath: /etc/fishway/postgres, readOnly: true}
      volumes:
        - {name: clips, persistentVolumeClaim: {claimName: clips}}
        - name: postgres-authority
          secret:
            secretName: postgres-tls
            items: [{key: ca.crt, path: ca.crt}]
