apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: azure-postgresql
spec:
  description: A PostgreSQL flexible server, through Azure Service Operator
  service:
    group: dbforpostgresql.azure.com
    kind: FlexibleServer
  parameters:
    - name: database
      description: "Default: postgres."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        sources:
          - id: admin
            apiVersion: v1
            kind: Secret
            name: "{.spec.administratorLoginPassword.name}"
        mappings:
          - { name: type, value: postgresql }
          - { name: provider, value: azure }
          - { name: host, path: .status.fullyQualifiedDomainName }
          - { name: port, value: "5432" }
          - { name: username, path: .spec.administratorLogin }
          - { name: password, source: admin, key: "{.spec.administratorLoginPassword.key}" }
          - { name: database, path: .parameters.database, default: postgres }
          - { name: sslmode, value: require }
    - kind: GoV1Template
      spec:
        mappings:
          - { name: user, value: "{{ .username }}" }
          - name: uri
            value: postgresql://{{ uriescape .username }}{{ with index . "password" }}:{{ uriescape . }}{{ end }}@{{ .host }}:{{ .port }}/{{ index . "database" | uriescape }}
