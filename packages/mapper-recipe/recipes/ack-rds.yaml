apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: ack-rds
spec:
  description: Amazon RDS, through AWS Controllers for Kubernetes
  service:
    group: rds.services.k8s.aws
    kind: DBInstance
  parameters:
    - name: database
      description: "Default: spec.dbName, or postgres for PostgreSQL."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - name: managed
            fail: the password is in Secrets Manager, since spec.manageMasterUserPassword is set; fetch it with External Secrets, and bind that
            when: .spec.manageMasterUserPassword
          - name: elsewhere
            fail: spec.masterUserPassword names a Secret in another namespace
            when: .spec.masterUserPassword.namespace != .metadata.namespace
          - name: engine
            path: .spec.engine
            transform:
              - { replace: aurora- }
              - { replace: custom- }
          - { name: family, path: .variables.engine, transform: [{ before: "-" }] }
          - { name: family, path: .variables.engine }
          - { name: type, value: postgresql, when: .variables.family == "postgres" }
          - { name: type, value: mysql, when: .variables.family == "mariadb" }
          - { name: type, path: .variables.family }
          - { name: database, path: .parameters.database }
          - { name: database, path: .spec.dbName }
          - { name: database, value: postgres, when: .variables.type == "postgresql" }
        sources:
          - { id: master, apiVersion: v1, kind: Secret, name: "{.spec.masterUserPassword.name}" }
        mappings:
          - { name: type, path: .variables.type }
          - { name: provider, value: aws }
          - { name: host, path: .status.endpoint.address }
          - { name: port, path: .status.endpoint.port }
          - { name: username, path: .spec.masterUsername }
          - { name: password, source: master, key: "{.spec.masterUserPassword.key}" }
          - { name: database, path: .variables.database, optional: true }
    - kind: GoV1Template
      spec:
        mappings:
          - { name: user, value: "{{ .username }}" }
          - name: uri
            value: '{{ if or (eq .type "postgresql") (eq .type "mysql") }}{{ .type }}://{{ uriescape .username }}{{ with index . "password" }}:{{ uriescape . }}{{ end }}@{{ .host }}:{{ .port }}/{{ index . "database" | uriescape }}{{ end }}'
  omitIfEmpty: [uri]
