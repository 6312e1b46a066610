# Stands for a database operator that knows nothing of service bindings.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: databases.tutorial.example.com
spec:
  group: tutorial.example.com
  scope: Namespaced
  names: { kind: Database, plural: databases }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
---
# Mappers may read an operator's kind only once an administrator says so.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: svcbind-read-tutorial-databases
  labels:
    svcbind.service.binding/mapper-reads: "true"
rules:
  - apiGroups: [tutorial.example.com]
    resources: [databases]
    verbs: [get, list, watch]
---
# svcbind has recipes for well-known operators. This one is invented, so it brings its own.
apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: tutorial
spec:
  service: { group: tutorial.example.com, kind: Database }
  steps:
    - kind: JSONPath
      spec:
        sources:
          - { id: owner, apiVersion: v1, kind: Secret, name: "{.status.credentialsSecret}" }
        mappings:
          - { name: type, value: postgresql }
          - { name: host, path: .status.endpoint.host }
          - { name: port, path: .status.endpoint.port }
          - { name: username, source: owner, key: user }
          - { name: password, source: owner, key: password }
