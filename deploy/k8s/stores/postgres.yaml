apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
spec:
  serviceName: postgres
  selector:
    matchLabels: {app.kubernetes.io/component: postgres}
  template:
    metadata:
      labels: {app.kubernetes.io/component: postgres}
    spec:
      securityContext: {runAsUser: 999, runAsGroup: 999, fsGroup: 999}
      containers:
        - name: main
          image: postgres:18-bookworm
          command: [sh, /etc/postgres/settings/start-postgres.sh]
          args:
            - --listen_addresses=*
            - --unix_socket_directories=/tmp
            - --hba_file=/etc/postgres/settings/pg_hba.conf
            - --ssl=on
            - --ssl_cert_file=/etc/postgres/certs/tls.crt
            - --ssl_key_file=/etc/postgres/certs/tls.key
            - --max_connections=200 # results has up to 8 replicas, with up to 15 each
          env:
            - {name: PGDATA, value: /var/lib/postgresql/18}
            - {name: PGHOST, value: /tmp}
            - {name: PGUSER, value: postgres}
            - name: PASSWORD
              valueFrom:
                secretKeyRef: {name: postgres, key: password}
          ports: [{name: postgres, containerPort: 5432}]
          readinessProbe: # no liveness probe, which could kill it in the middle of a long recovery
            exec: {command: [pg_isready]}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 2Gi}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql}
            - {name: settings, mountPath: /etc/postgres/settings, readOnly: true}
            - {name: certs, mountPath: /etc/postgres/certs, readOnly: true}
      volumes:
        - {name: settings, configMap: {name: postgres}}
        - {name: certs, secret: {secretName: postgres-tls, defaultMode: 0440}}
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
  name: postgres
spec:
  selector: {app.kubernetes.io/component: postgres}
  ports: [{name: postgres, port: 5432}]
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: postgres
  labels: {fishway/issued: "true"}
spec:
  commonName: postgres
  secretName: postgres-tls
  dnsNames: [postgres]
  usages: [digital signature, server auth]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: postgres
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: postgres}
  ingress:
    - from:
        - podSelector:
            matchLabels: {fishway/uses-ledger: "true"}
      ports: [{port: 5432}]
