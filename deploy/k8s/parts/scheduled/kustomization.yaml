# Makes a Job a CronJob, once the parts that patch Jobs have been applied.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Job}
    options: {allowKindChange: true}
    patch: |
      - {op: move, from: /spec, path: /job}
      - {op: add, path: /spec, value: {concurrencyPolicy: Forbid, timeZone: Etc/UTC, jobTemplate: {}}}
      - {op: move, from: /job, path: /spec/jobTemplate/spec}
      - {op: replace, path: /kind, value: CronJob}
