apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: redis
spec:
  serviceName: redis
  selector:
    matchLabels: {app.kubernetes.io/component: redis}
  template:
    metadata:
      labels: {app.kubernetes.io/component: redis}
    spec:
      securityContext: {runAsUser: 999, runAsGroup: 999, fsGroup: 999}
      containers:
        - name: main
          image: redis:8-bookworm
          command: [redis-server]
          args: [
            --port, "0", --tls-port, "6379", --tls-auth-clients, "no",
            --tls-cert-file, /etc/redis/certs/tls.crt, --tls-key-file, /etc/redis/certs/tls.key,
            --requirepass, $(REDISCLI_AUTH), --dir, /data, --appendonly, "yes", --save, "",
          ]
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: redis, key: password}
          ports: [{name: redis, containerPort: 6379}]
          readinessProbe:
            exec: {command: [redis-cli, -e, --tls, --cacert, /etc/redis/certs/ca.crt, ping]}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 512Mi}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: certs, mountPath: /etc/redis/certs, readOnly: true}
      volumes:
        - {name: certs, secret: {secretName: redis-tls, defaultMode: 0440}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: redis
spec:
  selector: {app.kubernetes.io/component: redis}
  ports: [{name: redis, port: 6379}]
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: redis
  labels: {fishway/issued: "true"}
spec:
  commonName: redis
  secretName: redis-tls
  dnsNames: [redis]
  usages: [digital signature, server auth]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: redis
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: redis}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/component: tracker}
      ports: [{port: 6379}]
