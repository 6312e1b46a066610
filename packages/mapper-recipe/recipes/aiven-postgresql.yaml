apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: aiven-postgresql }
spec:
  description: PostgreSQL from Aiven, as its administrator
  service: { group: aiven.io, kind: PostgreSQL }
  model: true
  parameters:
    - { name: database, description: "Default: the service's own." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - fail: the operator writes no Secret, since spec.connInfoSecretTargetDisabled is set; bind a Secret of your own
            when: .spec.connInfoSecretTargetDisabled
          - { name: secret, path: .spec.connInfoSecretTarget.name, default: "{.metadata.name}" }
          - { name: prefix, path: .spec.connInfoSecretTarget.prefix, default: POSTGRESQL_ }
          - { name: database, path: .parameters.database }
          - { name: database, source: connection, key: "{$prefix}DATABASE" }
        sources:
          - { id: connection, name: "{$secret}" }
        mappings:
          - { name: type, value: postgresql }
          - { name: provider, value: aiven }
          - { name: host, source: connection, key: "{$prefix}HOST" }
          - { name: port, source: connection, key: "{$prefix}PORT" }
          - { name: username, source: connection, key: "{$prefix}USER" }
          - { name: password, source: connection, key: "{$prefix}PASSWORD" }
          - { name: administrator, value: "true" }
          - { name: database, path: $database }
          - { name: ca.crt, source: connection, key: "{$prefix}CA_CERT", optional: true }
          - { name: tls-mode, value: verify-ca }
