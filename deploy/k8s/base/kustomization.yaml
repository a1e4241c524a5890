apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fishway
resources:
  - namespace.yaml
  - certificates.yaml
  - network.yaml
  - volumes.yaml
  - enhancer
  - detector
  - embedder
  - tracker
  - results
  - ingest
  - scada
  - backup
  - renewal
components: [../parts/issued]
