# Redis and PostgreSQL in the cluster, one replica each. external-stores can take the place of this folder.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [redis.yaml, postgres.yaml]
components: [../parts/restricted, ../parts/issued]
configMapGenerator:
  - name: postgres
    files: [start-postgres.sh, pg_hba.conf]
