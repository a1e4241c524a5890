apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -detector
labels:
  - pairs: {app.kubernetes.io/component: detector}
    includeSelectors: true
resources: [../../parts/service]
components: [../../parts/autoscaled]
patches:
  - path: pod.yaml
