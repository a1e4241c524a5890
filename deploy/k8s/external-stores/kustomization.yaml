# For a Redis and a PostgreSQL that you run yourself. docs/kubernetes.md lists the Secrets to make.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [network.yaml]
