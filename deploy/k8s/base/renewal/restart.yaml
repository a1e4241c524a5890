apiVersion: batch/v1
kind: Job
metadata:
  name: renewal
spec:
  template:
    metadata:
      labels: {app.kubernetes.io/component: renewal}
    spec:
      restartPolicy: Never
      serviceAccountName: renewal
      securityContext: {runAsUser: 65532, runAsGroup: 65532}
      containers:
        - name: main
          image: registry.k8s.io/kubectl:v1.34.1
          args: [rollout, restart, "deployments,statefulsets", --cache-dir=/tmp]
          resources:
            requests: {cpu: 10m, memory: 64Mi}
            limits: {memory: 256Mi}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: renewal
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: renewal
rules:
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [get, list, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: renewal
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: renewal}
subjects:
  - {kind: ServiceAccount, name: renewal}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: renewal-to-api-server
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: renewal}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 443}, {port: 6443}, {port: 8443}]
