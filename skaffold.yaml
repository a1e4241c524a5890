# docs/kubernetes.md explains each profile. With none, it deploys to one node without a GPU.
apiVersion: skaffold/v4beta11
kind: Config
metadata:
  name: fishway
build:
  artifacts:
    - image: fishway
      docker: {dockerfile: Dockerfile}
manifests:
  kustomize:
    paths: [deploy/k8s/overlays/cpu]
deploy:
  kubectl:
    hooks:
      before:
        - host:
            command: [sh, deploy/k8s/make-passwords.sh]
portForward:
  - {resourceType: service, resourceName: grafana, namespace: fishway, port: 3000}
profiles:
  - name: gpu
    build:
      artifacts:
        - image: fishway
          docker: {dockerfile: Dockerfile}
        - image: fishway-cuda
          docker:
            dockerfile: Dockerfile
            buildArgs: {EXTRAS: "scada,gpu"}
    manifests:
      kustomize:
        paths: [deploy/k8s/overlays/gpu]
  - name: archive
    manifests:
      kustomize:
        paths: [deploy/k8s/jobs/archive]
  - name: restore
    manifests:
      kustomize:
        paths: [deploy/k8s/jobs/restore]
