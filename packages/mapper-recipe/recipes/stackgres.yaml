apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: stackgres
spec:
  description: PostgreSQL from StackGres
  service:
    group: stackgres.io
    kind: SGCluster
  parameters:
    - name: database
      description: "Default: the one in spec.configurations.binding, or postgres."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: secret, path: .status.binding.name }
          - { name: secret, path: "{.metadata.name}-binding" }
          - { name: database, path: .parameters.database }
          - { name: database, path: .spec.configurations.binding.database }
        sources:
          - { id: binding, apiVersion: v1, kind: Secret, name: "{.variables.secret}" }
        mappings:
          - { name: type, value: postgresql }
          - { name: provider, value: stackgres }
          - { name: host, path: "{.metadata.name}.{.metadata.namespace}.svc" }
          - { name: port, source: binding, key: port, default: "5432" }
          - { name: username, source: binding, key: username }
          - { name: password, source: binding, key: password }
          - { name: uri, source: binding, key: uri, optional: true }
          - { name: database, path: .variables.database, optional: true }
    - kind: GoV1Template
      spec:
        mappings:
          - name: database
            value: '{{ $parts := index . "uri" | splitList "@" | last | splitList "/" }}{{ $named := "" }}{{ if eq (len $parts) 2 }}{{ $named = last $parts }}{{ end }}{{ coalesce (index . "database") $named "postgres" }}'
    - kind: GoV1Template
      spec:
        mappings:
          - { name: user, value: "{{ .username }}" }
          - name: uri
            value: postgresql://{{ uriescape .username }}{{ with index . "password" }}:{{ uriescape . }}{{ end }}@{{ .host }}:{{ .port }}/{{ index . "database" | uriescape }}
