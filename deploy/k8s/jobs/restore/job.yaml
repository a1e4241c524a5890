apiVersion: batch/v1
kind: Job
metadata:
  name: fishway
spec:
  backoffLimit: 0
  ttlSecondsAfterFinished: 86400
  template:
    metadata:
      labels: {app.kubernetes.io/component: restore}
    spec:
      containers:
        - name: main
          args: [restore, /backups/NAME-THE-BACKUP-HERE, --replace]
