# The issuer and the life of each certificate that has the label.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Certificate, labelSelector: fishway/issued}
    patch: |
      apiVersion: cert-manager.io/v1
      kind: Certificate
      metadata: {name: any}
      spec:
        issuerRef: {name: fishway}
        privateKey: {algorithm: ECDSA, rotationPolicy: Always}
        # A pod starts with at least a year left, and base/renewal restarts it every quarter.
        duration: 17520h
        renewBefore: 8760h
