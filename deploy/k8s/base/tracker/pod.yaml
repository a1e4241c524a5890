apiVersion: apps/v1
kind: Deployment
metadata:
  name: fishway
spec:
  template:
    spec:
      containers:
        - name: main
          args: [run, tracker]
          resources:
            requests: {cpu: 100m, memory: 192Mi}
            limits: {memory: 1Gi}
          env:
            - name: FISHWAY_REDIS_URL
              valueFrom:
                secretKeyRef: {name: redis, key: url}
          volumeMounts:
            - {name: redis-authority, mountPath: /etc/fishway/redis, readOnly: true}
      volumes:
        - name: redis-authority
          secret:
            secretName: redis-tls
            items: [{key: ca.crt, path: ca.crt}]
