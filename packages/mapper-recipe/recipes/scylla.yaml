apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: scylla
spec:
  description: ScyllaDB from its operator
  service:
    group: scylla.scylladb.com
    kind: ScyllaCluster
  parameters:
    - name: user
      description: "Default: the entry username of passwordSecret, or none."
    - name: database
      description: "The keyspace. Default: none."
    - name: passwordSecret
      description: "A Secret with the entry password. Default: none, since the operator makes no password."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        sources:
          - id: user
            apiVersion: v1
            kind: Secret
            name: "{.parameters.passwordSecret}"
            when: .parameters.passwordSecret
        mappings:
          - { name: type, value: cassandra }
          - { name: provider, value: scylla }
          - { name: host, path: "{.metadata.name}-client.{.metadata.namespace}.svc" }
          - { name: contact-points, path: "{.metadata.name}-client.{.metadata.namespace}.svc" }
          - { name: port, value: "9042" }
          - { name: keyspace-name, path: .parameters.database, optional: true }
          - { name: local-datacenter, path: .spec.datacenter.name, optional: true }
          - { name: username, source: user, key: username, optional: true }
          - { name: password, source: user, key: password }
    - kind: JSONPath
      spec:
        mappings:
          - { name: username, path: .parameters.user, optional: true }
