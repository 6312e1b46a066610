apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: cloudnative-pg
spec:
  description: PostgreSQL from CloudNativePG
  service:
    group: postgresql.cnpg.io
    kind: Cluster
  parameters:
    - name: user
      description: "A managed role, or postgres. Default: the owner of the application database."
    - name: database
      description: "Default: the application database."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: bootstrap, path: .spec.bootstrap.recovery }
          - { name: bootstrap, path: .spec.bootstrap.pg_basebackup }
          - { name: bootstrap, path: .spec.bootstrap.initdb }
          - { name: owner, path: .variables.bootstrap.owner }
          - { name: owner, path: .variables.bootstrap.database }
          - { name: owner, value: app }
          - { name: superuser, value: postgres, when: .spec.enableSuperuserAccess }
          - name: user
            when: .parameters.user
            choose:
              from: .spec.managed.roles
              where: [.passwordSecret.name]
              fallbacks: ["{.variables.owner}", "{.variables.superuser}"]
              parameter: user
              item: role
          - { name: user, path: .variables.owner }
          - { name: secret, path: .variables.role.passwordSecret.name }
          - { name: secret, path: .spec.superuserSecret.name, when: .variables.user == "postgres" }
          - name: secret
            path: "{.metadata.name}-superuser"
            when: .variables.user == "postgres"
          - { name: secret, path: .variables.bootstrap.secret.name }
          - { name: secret, path: "{.metadata.name}-app" }
          - { name: ca, path: .status.certificates.serverCASecret }
          - { name: ca, path: .spec.certificates.serverCASecret }
          - { name: ca, path: "{.metadata.name}-ca" }
          - { name: sslmode, value: verify-ca, when: .spec.certificates.serverTLSSecret }
          - { name: sslmode, value: verify-full }
        sources:
          - { id: user, apiVersion: v1, kind: Secret, name: "{.variables.secret}" }
          - { id: ca, apiVersion: v1, kind: Secret, name: "{.variables.ca}" }
        mappings:
          - { name: type, value: postgresql }
          - { name: provider, value: cloudnative-pg }
          - { name: host, path: "{.metadata.name}-rw.{.metadata.namespace}.svc" }
          - { name: port, value: "5432" }
          - { name: username, source: user, key: username }
          - { name: password, source: user, key: password }
          - name: database
            source: user
            key: dbname
            default: app
            unless: .variables.user == "postgres"
          - { name: ca.crt, source: ca, key: ca.crt }
          - { name: sslmode, path: .variables.sslmode }
    - kind: JSONPath
      spec:
        variables:
          - { name: database, path: .parameters.database }
          - { name: database, path: .spec.bootstrap.recovery.database }
          - { name: database, path: .spec.bootstrap.pg_basebackup.database }
          - { name: database, path: .spec.bootstrap.initdb.database }
          - { name: database, value: app, when: .parameters.user == "postgres" }
        mappings:
          - { name: database, path: .variables.database, optional: true }
    - kind: GoV1Template
      spec:
        mappings:
          - { name: user, value: "{{ .username }}" }
          - name: uri
            value: postgresql://{{ uriescape .username }}{{ with index . "password" }}:{{ uriescape . }}{{ end }}@{{ .host }}:{{ .port }}/{{ index . "database" | uriescape }}
          - { name: root.crt, value: '{{ index . "ca.crt" }}' }
          - { name: certificates, value: '{{ index . "ca.crt" }}' }
          - { name: sslrootcert, value: '{{ if index . "ca.crt" }}root.crt{{ end }}' }
  omitIfEmpty: [root.crt, certificates, sslrootcert]
