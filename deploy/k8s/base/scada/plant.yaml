apiVersion: v1
kind: Service
metadata:
  name: plant
spec:
  ports:
    - {name: opcua, port: 4840}
    - {name: modbus, port: 502, targetPort: 5020}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: plant
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: fishway}
  ingress:
    - ports: [{port: 4840}] # OPC UA admits only trusted clients
    # Modbus admits anyone, so name the control network.
    # - from: [{ipBlock: {cidr: 192.0.2.0/24}}]
    #   ports: [{port: 5020}]
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: reader
  labels: {fishway/issued: "true"}
spec:
  commonName: reader.scada # it faces the plant, so it may not write
  secretName: scada-tls
  dnsNames: [fishway]
  usages: [digital signature, server auth, client auth] # it serves metrics
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: trust
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
