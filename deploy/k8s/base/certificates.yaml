# An authority for fishway alone: whoever can get a certificate from it can write to the ledger.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: self-signed
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: authority
spec:
  isCA: true
  commonName: fishway authority
  secretName: authority-tls
  duration: 175200h # 20 years
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {name: self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: fishway
spec:
  ca: {secretName: authority-tls}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: service
  labels: {fishway/issued: "true"}
spec:
  commonName: service # the role
  secretName: service-tls
  dnsNames: [fishway]
  usages: [digital signature, server auth, client auth]
