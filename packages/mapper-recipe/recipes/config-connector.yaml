apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: config-connector
spec:
  description: A Cloud SQL user, through Config Connector
  service:
    group: sql.cnrm.cloud.google.com
    kind: SQLUser
  parameters:
    - name: database
      description: "Default: postgres for PostgreSQL, and otherwise none."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - name: external
            fail: spec.instanceRef names no SQLInstance in this namespace
            unless: .spec.instanceRef.name
          - name: elsewhere
            fail: spec.instanceRef names a SQLInstance in another namespace
            when: .spec.instanceRef.namespace != .metadata.namespace
          - name: engine
            source: instance
            path: .spec.databaseVersion
            transform:
              - { before: _ }
              - { convert: lower }
          - { name: engine, value: mysql }
          - { name: type, value: postgresql, when: .variables.engine == "postgres" }
          - { name: type, path: .variables.engine }
          - { name: port, value: "5432", when: .variables.type == "postgresql" }
          - { name: port, value: "1433", when: .variables.type == "sqlserver" }
          - { name: port, value: "3306" }
          - { name: host, source: instance, path: .status.privateIpAddress }
          - { name: host, source: instance, path: .status.publicIpAddress }
          - { name: ca, source: instance, path: .status.serverCaCert.cert }
          - { name: database, path: .parameters.database }
          - { name: database, value: postgres, when: .variables.type == "postgresql" }
          - { name: postgresCa, path: .variables.ca, when: .variables.type == "postgresql" }
        sources:
          - id: instance
            apiVersion: sql.cnrm.cloud.google.com/*
            kind: SQLInstance
            name: "{.spec.instanceRef.name}"
          - id: password
            apiVersion: v1
            kind: Secret
            name: "{.spec.password.valueFrom.secretKeyRef.name}"
            when: .spec.password.valueFrom.secretKeyRef
        mappings:
          - { name: type, path: .variables.type }
          - { name: provider, value: google }
          - { name: host, path: .variables.host }
          - { name: port, path: .variables.port }
          - { name: username, path: .spec.resourceID, default: "{.metadata.name}" }
          - name: password
            source: password
            key: "{.spec.password.valueFrom.secretKeyRef.key}"
            default: "{.spec.password.value}"
          - { name: database, path: .variables.database, optional: true }
          - { name: ca.crt, path: .variables.ca, optional: true }
          - { name: certificates, path: .variables.ca, optional: true }
          - { name: root.crt, path: .variables.postgresCa, optional: true }
          - { name: sslrootcert, value: root.crt, when: .variables.postgresCa }
          - { name: sslmode, value: verify-ca, when: .variables.postgresCa }
    - kind: GoV1Template
      spec:
        mappings:
          - { name: user, value: "{{ .username }}" }
          - name: uri
            value: '{{ if or (eq .type "postgresql") (eq .type "mysql") }}{{ .type }}://{{ uriescape .username }}{{ with index . "password" }}:{{ uriescape . }}{{ end }}@{{ .host }}:{{ .port }}/{{ index . "database" | uriescape }}{{ end }}'
  omitIfEmpty: [uri]
