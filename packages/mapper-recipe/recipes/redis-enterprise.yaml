apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: redis-enterprise
spec:
  description: A database from Redis Enterprise
  service:
    group: app.redislabs.com
    kind: RedisEnterpriseDatabase
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: secret, path: .spec.databaseSecretName }
          - { name: secret, path: "redb-{.metadata.name}" }
        sources:
          - { id: database, apiVersion: v1, kind: Secret, name: "{.variables.secret}" }
        mappings:
          - { name: type, value: redis }
          - { name: provider, value: redis-enterprise }
          - { name: host, path: "{.metadata.name}.{.metadata.namespace}.svc" }
          - { name: port, source: database, key: port }
          - { name: password, source: database, key: password, optional: true }
          - { name: ssl, value: "true", when: .spec.tlsMode == "enabled" }
    - kind: GoV1Template
      spec:
        mappings:
          - name: uri
            value: redis{{ if index . "ssl" }}s{{ end }}://{{ with index . "password" }}:{{ uriescape . }}@{{ end }}{{ .host }}:{{ .port }}
  omitIfEmpty: [password]
