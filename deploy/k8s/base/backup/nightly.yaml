apiVersion: batch/v1
kind: CronJob
metadata:
  name: fishway
spec:
  schedule: 30 2 * * *
  jobTemplate:
    spec:
      activeDeadlineSeconds: 43200 # one that hangs would keep every later one from starting
      template:
        metadata:
          labels: {app.kubernetes.io/component: backup}
        spec:
          containers:
            - name: main
              command: [sh, /etc/fishway/script/nightly-backup.sh, /backups]
              volumeMounts:
                - {name: script, mountPath: /etc/fishway/script, readOnly: true}
          volumes:
            - {name: script, configMap: {name: script-backup}}
