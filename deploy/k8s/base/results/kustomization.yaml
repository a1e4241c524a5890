apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -results
labels:
  - pairs: {app.kubernetes.io/component: results}
    includeSelectors: true
resources: [../../parts/service]
components: [../../parts/autoscaled, ../../parts/ledger, ../../parts/settings]
patches:
  - path: pod.yaml
