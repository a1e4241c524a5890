# Certificates are read at the start only, so every workload is restarted long before its own expires.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [restart.yaml]
components: [../../parts/restricted, ../../parts/scheduled]
patches:
  - target: {kind: CronJob}
    patch: |
      - {op: add, path: /spec/schedule, value: "0 12 15 1,4,7,10 *"}
      - {op: replace, path: /spec/jobTemplate/spec/template/spec/automountServiceAccountToken, value: true}
