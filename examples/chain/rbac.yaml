# Lets the mappers, and users with the edit role, read the resources of Crunchy PGO.
# Apply it once per cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: svcbind-read-crunchy-postgres
  labels:
    svcbind.service.binding/mapper-reads: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [postgres-operator.crunchydata.com]
    resources: [postgresclusters]
    verbs: [get, list, watch]
