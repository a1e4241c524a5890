# Puts a backup in the place of the ledger. docs/operating.md says what follows from that.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fishway
nameSuffix: -restore
resources: [../../parts/backups]
patches:
  - path: job.yaml
