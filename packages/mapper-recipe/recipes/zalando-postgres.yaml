apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: zalando-postgres
spec:
  description: PostgreSQL from Zalando's operator
  service:
    group: acid.zalan.do
    kind: postgresql
  parameters:
    - name: user
      description: "One of spec.users. Default: the database's owner, or the only user."
    - name: database
      description: "Default: the one that the user owns, or the only one."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - name: named
            when: .parameters.database
            choose:
              from: .spec.databases
              where: [.key == .parameters.database]
              by: .value
          - name: prepared
            unless: .spec.users.*
            choose:
              from: .spec.preparedDatabases
              where: [.value.defaultUsers]
              prefer: [.key == .parameters.database]
          - { name: user, path: .parameters.user, when: .spec.preparedDatabases }
          - { name: user, path: .variables.named, unless: .parameters.user }
          - name: user
            choose:
              from: .spec.users
              fallbacks: ["{.variables.prepared}_owner_user", postgres]
              parameter: user
          - { name: database, path: .parameters.database }
          - name: database
            choose:
              from: .spec.databases
              prefer: [.value == .variables.user]
              parameter: database
          - { name: database, choose: { from: .spec.preparedDatabases, parameter: database } }
          - { name: database, value: postgres }
          - { name: prefix, path: .variables.user, transform: [{ replace: _, with: "-" }] }
          - { name: ca, path: .spec.tls.caSecretName }
          - { name: ca, path: .spec.tls.secretName }
        sources:
          - id: user
            apiVersion: v1
            kind: Secret
            name: "{.variables.prefix}.{.metadata.name}.credentials.postgresql.acid.zalan.do"
          - id: ca
            apiVersion: v1
            kind: Secret
            name: "{.variables.ca}"
            when: .spec.tls.caFile
            optional: true
        mappings:
          - { name: type, value: postgresql }
          - { name: provider, value: zalando }
          - { name: host, path: "{.metadata.name}.{.metadata.namespace}.svc" }
          - { name: port, value: "5432" }
          - { name: username, source: user, key: username }
          - { name: password, source: user, key: password }
          - { name: database, path: .variables.database }
          - { name: ca.crt, source: ca, key: "{.spec.tls.caFile}", optional: true }
          - { name: sslmode, value: verify-ca }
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
