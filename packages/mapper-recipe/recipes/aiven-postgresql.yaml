apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: aiven-postgresql
spec:
  description: PostgreSQL from Aiven
  service:
    group: aiven.io
    kind: PostgreSQL
  parameters:
    - name: database
      description: "Default: the service's own."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: secret, path: .spec.connInfoSecretTarget.name }
          - { name: secret, path: .metadata.name }
          - { name: prefix, path: .spec.connInfoSecretTarget.prefix }
          - { name: prefix, value: POSTGRESQL_ }
        sources:
          - { id: connection, apiVersion: v1, kind: Secret, name: "{.variables.secret}" }
        mappings:
          - { name: type, value: postgresql }
          - { name: provider, value: aiven }
          - { name: host, source: connection, key: "{.variables.prefix}HOST" }
          - { name: port, source: connection, key: "{.variables.prefix}PORT" }
          - { name: username, source: connection, key: "{.variables.prefix}USER" }
          - { name: password, source: connection, key: "{.variables.prefix}PASSWORD" }
          - { name: database, source: connection, key: "{.variables.prefix}DATABASE" }
          - { name: ca.crt, source: connection, key: "{.variables.prefix}CA_CERT", optional: true }
          - { name: sslmode, value: verify-ca }
    - kind: JSONPath
      spec:
        mappings:
          - { name: database, path: .parameters.database, optional: true }
    - kind: GoV1Template
      spec:
        mappings:
          - { name: user, value: "{{ .username }}" }
          - name: uri
            value: postgresql://{{ uriescape .username }}{{ with index . "password" }}:{{ uriescape . }}{{ end }}@{{ .host }}:{{ .port }}/{{ index . "database" | uriescape }}
          - { name: root.crt, value: '{{ index . "ca.crt" }}' }
          - { name: certificates, value: '{{ index . "ca.crt" }}' }
          - { name: sslrootcert, value: '{{ if index . "ca.crt" }}root.crt{{ end }}' }
          - name: sslmode
            value: '{{ if index . "ca.crt" }}{{ .sslmode }}{{ else }}require{{ end }}'
  omitIfEmpty: [root.crt, certificates, sslrootcert]
