apiVersion: apps/v1
kind: Deployment
metadata:
  name: fishway
spec:
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    spec:
      terminationGracePeriodSeconds: 40
      containers:
        - name: main
          env:
            - {name: FISHWAY_LISTEN, value: "0.0.0.0:7460"}
            - {name: FISHWAY_METRICS, value: "0.0.0.0:7470"}
            - {name: FISHWAY_PROBE, value: "0.0.0.0:7471"}
            - {name: FISHWAY_SERVICES__ENHANCER, value: "fishway-enhancer:7460"}
            - {name: FISHWAY_SERVICES__DETECTOR, value: "fishway-detector:7460"}
            - {name: FISHWAY_SERVICES__EMBEDDER, value: "fishway-embedder:7460"}
            - {name: FISHWAY_SERVICES__TRACKER, value: "fishway-tracker:7460"}
            - {name: FISHWAY_SERVICES__RESULTS, value: "fishway-results:7460"}
          ports:
            - {name: grpc, containerPort: 7460}
            - {name: metrics, containerPort: 7470}
          startupProbe: # long enough for a migration, or for loading CUDA
            grpc: {port: 7471}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 300
          readinessProbe:
            grpc: {port: 7471}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            grpc: {port: 7471}
            timeoutSeconds: 5
            failureThreshold: 6
---
apiVersion: v1
kind: Service
metadata:
  name: fishway
spec:
  clusterIP: None # clients look up every replica, and spread their streams themselves
  ports:
    - {name: grpc, port: 7460}
    - {name: metrics, port: 7470}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: fishway
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: fishway}
