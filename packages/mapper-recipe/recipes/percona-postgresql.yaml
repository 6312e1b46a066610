apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: percona-postgresql
spec:
  description: PostgreSQL from Percona's operator
  service:
    group: pgv2.percona.com
    kind: PerconaPGCluster
  parameters:
    - name: user
      description: "One of spec.users. Default: the only one beside postgres."
    - name: database
      description: "Default: the user's first."
    - name: pooler
      description: With "true", connect through PgBouncer.
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: default, path: .metadata.name, unless: ".spec.users[0]" }
          - name: user
            choose:
              from: .spec.users
              prefer: [.name != "postgres"]
              fallbacks: ["{.variables.default}"]
              parameter: user
              item: chosen
          - { name: secret, path: .variables.chosen.secretName }
          - { name: secret, path: "{.metadata.name}-pguser-{.variables.user}" }
          - { name: hostKey, value: pgbouncer-host, when: .parameters.pooler == "true" }
          - { name: hostKey, value: host }
          - { name: portKey, value: pgbouncer-port, when: .parameters.pooler == "true" }
          - { name: portKey, value: port }
          - { name: ca, path: .spec.secrets.customTLSSecret.name }
          - { name: ca, path: "{.metadata.name}-cluster-cert" }
          - { name: caKey, path: '.spec.secrets.customTLSSecret.items[?(@.path=="ca.crt")].key' }
          - { name: caKey, value: ca.crt }
          - { name: sslmode, value: verify-ca, when: .spec.secrets.customTLSSecret }
          - { name: sslmode, value: verify-full }
          - { name: database, path: ".variables.chosen.databases[0]" }
          - { name: database, path: .variables.default }
          - { name: database, value: postgres }
        sources:
          - { id: user, apiVersion: v1, kind: Secret, name: "{.variables.secret}" }
          - { id: ca, apiVersion: v1, kind: Secret, name: "{.variables.ca}", optional: true }
        mappings:
          - { name: type, value: postgresql }
          - { name: provider, value: percona }
          - { name: host, source: user, key: "{.variables.hostKey}" }
          - { name: port, source: user, key: "{.variables.portKey}" }
          - { name: username, source: user, key: user }
          - { name: password, source: user, key: password }
          - { name: database, source: user, key: dbname, default: "{.variables.database}" }
          - { name: ca.crt, source: ca, key: "{.variables.caKey}", optional: true }
          - { name: sslmode, path: .variables.sslmode }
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
