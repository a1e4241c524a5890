apiVersion: batch/v1
kind: Job
metadata:
  name: archive
spec:
  completionMode: Indexed
  completions: 8 # the number of shares
  parallelism: 4
  backoffLimitPerIndex: 3 # a share that is run again resumes
  ttlSecondsAfterFinished: 604800
  podFailurePolicy:
    rules:
      - action: Ignore # a drained node is no fault of the share
        onPodConditions: [{type: DisruptionTarget, status: "True"}]
  template:
    metadata:
      labels: {app.kubernetes.io/component: archive}
    spec:
      restartPolicy: Never
      containers:
        - name: main
          args:
            - count
            - /archive
            - --config=/etc/fishway/settings/season.yaml
            - --workers=2
            - --passages=/tmp/passages.csv # the ledger is what is kept
            - --json
          env:
            - name: INDEX
              valueFrom:
                fieldRef: {fieldPath: "metadata.annotations['batch.kubernetes.io/job-completion-index']"}
            - {name: FISHWAY_SHARD, value: $(INDEX)/completions}
            # The other stages run in the pod, so an archive never holds up the live cameras.
            - {name: FISHWAY_SERVICES__RESULTS, value: "fishway-results:7460"}
          resources:
            requests: {cpu: 2, memory: 1Gi}
            limits: {memory: 2Gi}
          volumeMounts:
            - {name: archive, mountPath: /archive, readOnly: true}
      volumes:
        - {name: archive, persistentVolumeClaim: {claimName: archive, readOnly: true}}
