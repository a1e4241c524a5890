apiVersion: 1
providers:
  - name: fishway
    type: file
    folder: fishway
    options: {path: /etc/grafana/dashboards}
