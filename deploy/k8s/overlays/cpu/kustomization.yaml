# One node without a GPU, for up to four cameras.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fishway
resources: [../../base, ../../stores, ../../../monitoring]
configMapGenerator:
  - name: settings
    files: [sites.yaml]
patches:
  - target: {kind: PersistentVolumeClaim, name: clips}
    patch: |
      # Pods on one node can share such a volume, and a node's own disk offers no other kind.
      - {op: replace, path: /spec/accessModes, value: [ReadWriteOnce]}
  - target: {kind: HorizontalPodAutoscaler}
    patch: |
      - {op: replace, path: /spec/maxReplicas, value: 2}
