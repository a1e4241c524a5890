# Each replica has its own cameras and its own spool, so ingest is a StatefulSet and has no autoscaler.
- {op: replace, path: /kind, value: StatefulSet}
- {op: remove, path: /spec/strategy}
- {op: add, path: /spec/replicas, value: 1}
- {op: add, path: /spec/serviceName, value: fishway-ingest}
- {op: add, path: /spec/podManagementPolicy, value: Parallel} # one site's fault must not hold up the others
- op: add
  path: /spec/volumeClaimTemplates
  value:
    - metadata: {name: spool}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 25Gi} # four cameras
