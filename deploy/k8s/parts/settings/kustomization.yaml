# Mounts the overlay's sites.yaml.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment|Job}
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: any}
      spec:
        template:
          spec:
            containers:
              - name: main
                volumeMounts:
                  - {name: settings, mountPath: /etc/fishway/settings, readOnly: true}
            volumes:
              - {name: settings, configMap: {name: settings}}
