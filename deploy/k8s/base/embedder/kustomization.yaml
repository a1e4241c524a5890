apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -embedder
labels:
  - pairs: {app.kubernetes.io/component: embedder}
    includeSelectors: true
resources: [../../parts/service]
components: [../../parts/autoscaled]
patches:
  - path: pod.yaml
