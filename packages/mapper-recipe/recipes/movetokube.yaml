apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: movetokube
spec:
  description: A PostgreSQL user from movetokube's operator
  service:
    group: db.movetokube.com
    kind: PostgresUser
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: secret, source: usual, path: .metadata.name }
          - { name: secret, source: kept, path: .metadata.name }
          - { name: secret, path: "{.spec.secretName}-{.metadata.name}" }
        sources:
          - id: usual
            apiVersion: v1
            kind: Secret
            name: "{.spec.secretName}-{.metadata.name}"
            optional: true
          - { id: kept, apiVersion: v1, kind: Secret, name: "{.spec.secretName}", optional: true }
          - { id: user, apiVersion: v1, kind: Secret, name: "{.variables.secret}" }
        mappings:
          - { name: type, value: postgresql }
          - { name: provider, value: movetokube }
          - { name: address, source: user, key: HOST, optional: true }
          - { name: host, source: user, key: HOSTNAME, optional: true }
          - { name: port, source: user, key: PORT, optional: true }
          - { name: username, source: user, key: LOGIN }
          - { name: password, source: user, key: PASSWORD }
          - { name: database, source: user, key: DATABASE_NAME }
    - kind: GoV1Template
      spec:
        mappings:
          - name: host
            value: '{{ with index . "host" }}{{ . }}{{ else }}{{ splitList ":" .address | first }}{{ end }}'
          - name: port
            value: '{{ coalesce (index . "port") (get (index . "address" | split ":") "_1") "5432" }}'
    - kind: GoV1Template
      spec:
        mappings:
          - { name: user, value: "{{ .username }}" }
          - name: uri
            value: postgresql://{{ uriescape .username }}{{ with index . "password" }}:{{ uriescape . }}{{ end }}@{{ .host }}:{{ .port }}/{{ index . "database" | uriescape }}
  omit: [address]
