apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-redis
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: tracker}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 6379}, {port: 6380}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-postgres
spec:
  podSelector:
    matchLabels: {fishway/uses-ledger: "true"}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 5432}]
