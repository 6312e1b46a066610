apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: percona-mongodb
spec:
  description: MongoDB from Percona's operator
  service:
    group: psmdb.percona.com
    kind: PerconaServerMongoDB
  parameters:
    - name: user
      description: "One of spec.users, or databaseAdmin. Default: the only one, or else databaseAdmin."
    - name: database
      description: "Default: the user's own."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - name: user
            choose:
              from: .spec.users
              fallbacks: [databaseAdmin]
              parameter: user
              item: chosen
          - { name: secret, path: .variables.chosen.passwordSecretRef.name }
          - { name: secret, path: "{.metadata.name}-custom-user-secret", when: .variables.chosen }
          - { name: secret, path: .spec.secrets.users }
          - { name: secret, value: percona-server-mongodb-users }
          - { name: key, path: .variables.chosen.passwordSecretRef.key }
          - { name: key, value: password, when: .variables.chosen.passwordSecretRef.name }
          - { name: key, path: .variables.user, when: .variables.chosen }
          - { name: key, value: MONGODB_DATABASE_ADMIN_PASSWORD }
          - { name: db, path: .variables.chosen.db }
          - { name: db, value: admin }
          - { name: database, path: .parameters.database }
          - { name: database, path: .variables.db }
          - { name: replicaSet, path: ".spec.replsets[0].name", unless: .spec.sharding.enabled }
          - { name: replicaSet, value: rs0, unless: .spec.sharding.enabled }
          - { name: service, path: "{.metadata.name}-{.variables.replicaSet}" }
          - name: service
            path: "{.metadata.name}-mongos-0"
            when: .spec.sharding.mongos.expose.servicePerPod
          - { name: service, path: "{.metadata.name}-mongos" }
        sources:
          - { id: user, apiVersion: v1, kind: Secret, name: "{.variables.secret}" }
        mappings:
          - { name: type, value: mongodb }
          - { name: provider, value: percona }
          - { name: host, path: "{.variables.service}.{.metadata.namespace}.svc" }
          - { name: port, value: "27017" }
          - name: username
            source: user
            key: MONGODB_DATABASE_ADMIN_USER
            unless: .variables.chosen
          - { name: login, path: .variables.user }
          - { name: password, source: user, key: "{.variables.key}" }
          - { name: database, path: .variables.database }
          - { name: authentication-database, path: .variables.db }
          - { name: replica-set, path: .variables.replicaSet, optional: true }
    - kind: GoV1Template
      spec:
        mappings:
          - { name: username, value: '{{ index . "username" | default .login }}' }
    - kind: GoV1Template
      spec:
        mappings:
          - name: uri
            value: mongodb://{{ uriescape .username }}{{ with index . "password" }}:{{ uriescape . }}{{ end }}@{{ .host }}:{{ .port }}/{{ uriescape .database }}?authSource={{ index . "authentication-database" | uriescape }}{{ with index . "replica-set" }}&replicaSet={{ . }}{{ end }}
  omit: [login, replica-set]
