# Several sites, several nodes, and the detector and embedder on GPUs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fishway
resources: [../../base, ../../stores, ../../../monitoring, autoscalers.yaml]
configMapGenerator:
  - name: settings
    files: [sites.yaml]
replicas:
  - {name: fishway-ingest, count: 3} # one more than the highest `replica` in sites.yaml
patches:
  - path: on-gpu.yaml
    target: {kind: Deployment, name: fishway-(detector|embedder)}
  - target: {kind: HorizontalPodAutoscaler, name: fishway-(detector|embedder)}
    patch: |
      $patch: delete
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: any}
  - target: {kind: HorizontalPodAutoscaler, name: fishway-(tracker|results)}
    patch: |
      - {op: replace, path: /spec/minReplicas, value: 2}
