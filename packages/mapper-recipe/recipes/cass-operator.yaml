apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: cass-operator
spec:
  description: Cassandra from cass-operator or K8ssandra, as its superuser
  service:
    group: cassandra.datastax.com
    kind: CassandraDatacenter
  parameters:
    - name: database
      description: "The keyspace. Default: none."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - name: cluster
            path: .spec.clusterName
            transform:
              - { convert: lower }
              - { replace: _, with: "-" }
              - { replace: " " }
          - { name: secret, path: .spec.superuserSecretName }
          - { name: secret, path: "{.variables.cluster}-superuser" }
        sources:
          - { id: user, apiVersion: v1, kind: Secret, name: "{.variables.secret}" }
        mappings:
          - { name: type, value: cassandra }
          - { name: provider, value: k8ssandra }
          - name: host
            path: "{.variables.cluster}-{.metadata.name}-service.{.metadata.namespace}.svc"
          - name: contact-points
            path: "{.variables.cluster}-{.metadata.name}-service.{.metadata.namespace}.svc"
          - { name: port, value: "9042" }
          - { name: keyspace-name, path: .parameters.database, optional: true }
          - { name: local-datacenter, path: .spec.datacenterName, default: "{.metadata.name}" }
          - { name: username, source: user, key: username }
          - { name: password, source: user, key: password }
