apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: prometheus
spec:
  serviceName: prometheus
  selector:
    matchLabels: {app.kubernetes.io/component: prometheus}
  template:
    metadata:
      labels: {app.kubernetes.io/component: prometheus}
    spec:
      securityContext: {runAsUser: 65534, runAsGroup: 65534, fsGroup: 65534}
      containers:
        - name: main
          image: prom/prometheus:v3.5.0
          args:
            - --config.file=/etc/prometheus/settings/prometheus.yaml
            - --storage.tsdb.path=/prometheus
            - --storage.tsdb.retention.time=1y
            - --storage.tsdb.retention.size=16GB
          ports: [{name: http, containerPort: 9090}]
          readinessProbe:
            httpGet: {path: /-/ready, port: 9090}
          livenessProbe:
            httpGet: {path: /-/healthy, port: 9090}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: 50m, memory: 256Mi}
            limits: {memory: 2Gi}
          volumeMounts:
            - {name: data, mountPath: /prometheus}
            - {name: settings, mountPath: /etc/prometheus/settings, readOnly: true}
            - {name: certs, mountPath: /etc/prometheus/certs, readOnly: true}
      volumes:
        - {name: settings, configMap: {name: prometheus}}
        - {name: certs, secret: {secretName: prometheus-tls, defaultMode: 0440}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: prometheus
spec:
  selector: {app.kubernetes.io/component: prometheus}
  ports: [{name: http, port: 9090}]
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: prometheus
  labels: {fishway/issued: "true"}
spec:
  commonName: reader.prometheus
  secretName: prometheus-tls
  usages: [digital signature, client auth]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: prometheus
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: prometheus}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/component: grafana}
      ports: [{port: 9090}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: scraping
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: fishway}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/component: prometheus}
      ports: [{port: 7470}]
