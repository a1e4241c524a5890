apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -backup
resources: [../../parts/backups]
components: [../../parts/scheduled]
configMapGenerator:
  - name: script
    files: [nightly-backup.sh]
    options: {disableNameSuffixHash: true} # kustomize does not follow names into a Job that became a CronJob
patches:
  - path: nightly.yaml
