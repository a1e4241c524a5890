apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -enhancer
labels:
  - pairs: {app.kubernetes.io/component: enhancer}
    includeSelectors: true
resources: [../../parts/service]
components: [../../parts/autoscaled]
patches:
  - path: pod.yaml
