# Counts a season's recordings into the ledger of a fishway that is already deployed.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fishway
resources: [job.yaml]
components: [../../parts/image, ../../parts/settings]
configMapGenerator:
  - name: settings
    files: [season.yaml]
replacements:
  - source: {kind: Job, fieldPath: spec.completions}
    targets:
      - select: {kind: Job}
        fieldPaths: ["spec.template.spec.containers.0.env.[name=FISHWAY_SHARD].value"]
        options: {delimiter: /, index: 1}
