# What the restricted pod security level asks of every workload. Each names its container `main`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: pod.yaml
    target: {kind: Deployment|StatefulSet|Job}
