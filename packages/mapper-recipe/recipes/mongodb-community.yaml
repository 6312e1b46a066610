apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: mongodb-community }
spec:
  description: MongoDB from the Community operator
  service: { group: mongodbcommunity.mongodb.com, kind: MongoDBCommunity, resource: mongodbcommunity }
  model: true
  testedWith: "0.9.0"
  parameters:
    - { name: user, description: "One of spec.users. Default: the only one." }
    - { name: database, description: "Default: the one on which the user has a role, or else its own." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: user, choose: { from: .spec.users, parameter: user, item: chosen } }
          - { name: db, path: $chosen.db, default: admin }
          - fail: "{$user} logs in with a certificate, and has no password; set the parameter user to another"
            when: $db == "$external"
          - { name: database, path: .parameters.database }
          - name: database
            choose:
              from: $chosen.roles
              by: .db
              where: [.db != "admin" && .db != "local" && .db != "config"]
              prefer: [.db == $db, .name != "read"]
              fallbacks: ["{$db}"]
              parameter: database
          - { name: secret, path: $chosen.connectionStringSecretName }
          - { name: secret, path: "{.metadata.name}-{$db}-{$user}", transform: [{ convert: objectName }] }
          - { name: service, path: .spec.statefulSet.spec.serviceName, default: "{.metadata.name}-svc" }
          - { name: port, path: .spec.additionalMongodConfig.net.port }
          - { name: port, path: .spec.additionalMongodConfig.net\.port }
          - name: home
            path: $chosen.connectionStringSecretNamespace
            when: $chosen.connectionStringSecretNamespace != .metadata.namespace
          - { name: tls, path: .spec.security.tls, when: .spec.security.tls.enabled }
          - { name: ca, source: ca, key: ca.crt }
          - { name: ca, source: caMap, key: ca.crt }
        sources:
          - id: user
            name: "{$secret}"
            namespace: "{$home}"
            advice: bind it there, with svcbind bind secret/{$secret} WORKLOAD -n {$home} --url-key connectionString.standard
          - { id: ca, name: "{$tls.caCertificateSecretRef.name}", optional: true }
          - { id: caMap, kind: ConfigMap, name: "{$tls.caConfigMapRef.name}", optional: true }
        mappings:
          - { name: type, value: mongodb }
          - { name: provider, value: mongodb-community }
          - { name: host, path: "{$service}.{.metadata.namespace}.svc" }
          - { name: port, path: $port, default: "27017" }
          # The certificate covers the members, which the operator's string lists beside the options.
          - { name: uri, source: user, key: connectionString.standard }
          - name: hosts
            source: user
            key: connectionString.standard
            transform: [{ afterLast: "@" }, { before: / }]
            optional: true
          - { name: username, source: user, key: username }
          - { name: password, source: user, key: password }
          - name: administrator
            value: "true"
            when: $chosen.roles[*].name like "root" || $chosen.roles[*].name like "userAdminAny*"
          - { name: database, path: $database }
          - { name: authentication-database, path: $db }
          - { name: ca.crt, path: $ca, optional: true }
          - { name: tls-mode, value: require, when: $tls }
