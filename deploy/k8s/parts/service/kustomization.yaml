# One service. Each folder in base gives it a name, arguments and resources.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [service.yaml]
components: [../image]
