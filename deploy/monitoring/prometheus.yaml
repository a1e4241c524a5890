global:
  scrape_interval: 10s
  evaluation_interval: 10s
rule_files: [rules.yaml]
scrape_configs:
  - job_name: fishway
    scheme: https
    tls_config:
      ca_file: /etc/prometheus/certs/ca.crt
      cert_file: /etc/prometheus/certs/tls.crt
      key_file: /etc/prometheus/certs/tls.key
      server_name: fishway
    dns_sd_configs: # the Services are headless, so this finds every replica with no access to the API server
      - type: A
        port: 7470
        refresh_interval: 10s
        names:
          - fishway-enhancer
          - fishway-detector
          - fishway-embedder
          - fishway-tracker
          - fishway-results
          - fishway-ingest
          - fishway-scada
    relabel_configs:
      - {source_labels: [__meta_dns_name], regex: fishway-(.+), target_label: service}
