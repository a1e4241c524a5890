apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -scada
labels:
  - pairs: {app.kubernetes.io/component: scada}
    includeSelectors: true
resources: [../../parts/service, plant.yaml]
components: [../../parts/settings]
patches:
  - path: pod.yaml
