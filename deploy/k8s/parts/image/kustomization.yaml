# What every workload that runs fishway's image shares.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
components: [../restricted]
labels:
  - pairs: {app.kubernetes.io/name: fishway}
    includeTemplates: true
patches:
  - path: pod.yaml
    target: {kind: Deployment|Job}
