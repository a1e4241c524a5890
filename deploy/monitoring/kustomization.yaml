# Prometheus and Grafana for the cluster. The files that it mounts also serve a Prometheus and a Grafana of your own.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [k8s/prometheus.yaml, k8s/grafana.yaml]
components: [../k8s/parts/restricted, ../k8s/parts/issued]
configMapGenerator:
  - name: prometheus
    files: [prometheus.yaml, rules.yaml]
  - name: grafana-sources
    files: [grafana/datasource.yaml]
  - name: grafana-providers
    files: [grafana/provider.yaml]
  - name: grafana-dashboards
    files: [dashboards/fleet.json, dashboards/site.json, dashboards/pipeline.json]
