apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: mongodb-community
spec:
  description: MongoDB from the Community operator
  service:
    group: mongodbcommunity.mongodb.com
    kind: MongoDBCommunity
    resource: mongodbcommunity
  parameters:
    - name: user
      description: "One of spec.users. Default: the only one."
    - name: database
      description: "Default: the user's own."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: user, choose: { from: .spec.users, parameter: user, item: chosen } }
          - { name: db, path: .variables.chosen.db }
          - { name: db, value: admin }
          - { name: database, path: .parameters.database }
          - { name: database, path: .variables.db }
          - { name: secret, path: .variables.chosen.connectionStringSecretName }
          - name: secret
            path: "{.metadata.name}-{.variables.db}-{.variables.user}"
            transform:
              - { convert: dnsName }
          - { name: service, path: .spec.statefulSet.spec.serviceName }
          - { name: service, path: "{.metadata.name}-svc" }
          - { name: port, path: .spec.additionalMongodConfig.net.port }
          - { name: port, path: .spec.additionalMongodConfig.net\.port }
          - { name: port, value: "27017" }
        sources:
          - { id: user, apiVersion: v1, kind: Secret, name: "{.variables.secret}" }
          - id: ca
            apiVersion: v1
            kind: Secret
            name: "{.spec.security.tls.caCertificateSecretRef.name}"
            when: .spec.security.tls.enabled
            optional: true
        mappings:
          - { name: type, value: mongodb }
          - { name: provider, value: mongodb-community }
          - { name: host, path: "{.variables.service}.{.metadata.namespace}.svc" }
          - { name: port, path: .variables.port }
          - { name: username, source: user, key: username }
          - { name: password, source: user, key: password }
          - { name: uri, source: user, key: connectionString.standard }
          - { name: database, path: .variables.database }
          - { name: authentication-database, path: .variables.db }
          - { name: ca.crt, source: ca, key: ca.crt, optional: true }
          - { name: certificates, source: ca, key: ca.crt, optional: true }
    - kind: JSONPath
      spec:
        sources:
          - id: ca
            apiVersion: v1
            kind: ConfigMap
            name: "{.spec.security.tls.caConfigMapRef.name}"
            when: .spec.security.tls.enabled
            unless: .spec.security.tls.caCertificateSecretRef.name
            optional: true
        mappings:
          - { name: ca.crt, source: ca, key: ca.crt, optional: true }
          - { name: certificates, source: ca, key: ca.crt, optional: true }
