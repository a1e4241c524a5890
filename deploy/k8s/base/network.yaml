# Nothing comes in, and nothing but DNS leaves the namespace, unless another policy allows it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: closed
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - to: [{podSelector: {}}]
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: between-services
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: fishway}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: fishway}
      ports: [{port: 7460}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: readers
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: fishway}
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {fishway/reader: "true"}
      ports: [{port: 7460}, {port: 7470}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ingest-to-cameras
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: ingest}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 554}, {port: 8554}, {port: 322}] # RTSP, its usual alternative, and RTSP over TLS
