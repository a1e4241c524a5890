apiVersion: batch/v1
kind: Job
metadata:
  name: fishway
spec:
  backoffLimit: 2
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: backups, mountPath: /backups}
      volumes:
        - {name: backups, persistentVolumeClaim: {claimName: backups}}
