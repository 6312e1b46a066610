apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: crossplane-postgresql
spec:
  description: A PostgreSQL role from Crossplane's provider-sql
  service:
    group: postgresql.sql.m.crossplane.io
    kind: Role
  parameters:
    - name: database
      description: "Default: postgres."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        sources:
          - id: role
            apiVersion: v1
            kind: Secret
            name: "{.spec.writeConnectionSecretToRef.name}"
        mappings:
          - { name: type, value: postgresql }
          - { name: provider, value: crossplane }
          - { name: host, source: role, key: endpoint }
          - { name: port, source: role, key: port, default: "5432" }
          - { name: username, source: role, key: username }
          - { name: password, source: role, key: password }
          - { name: database, path: .parameters.database, default: postgres }
    - kind: GoV1Template
      spec:
        mappings:
          - { name: user, value: "{{ .username }}" }
          - name: uri
            value: postgresql://{{ uriescape .username }}{{ with index . "password" }}:{{ uriescape . }}{{ end }}@{{ .host }}:{{ .port }}/{{ index . "database" | uriescape }}
