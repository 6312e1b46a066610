apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: percona-mongodb }
spec:
  description: MongoDB from Percona's operator
  service: { group: psmdb.percona.com, kind: PerconaServerMongoDB }
  model: true
  testedWith: "1.21.2"
  parameters:
    - { name: user, description: "One of spec.users, or databaseAdmin. Default: the only one, or else that." }
    - { name: database, description: "Default: the one on which the user has a role, or else its own." }
    - name: clientSecret
      description: A Secret with tls.crt and tls.key. Over TLS, the server asks for them unless it has allowConnectionsWithoutCertificates.
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - name: user
            choose: { from: .spec.users, fallbacks: [databaseAdmin], parameter: user, item: chosen }
          - { name: db, path: $chosen.db, default: admin }
          - fail: "{$user} is an external user, and has no password; set the parameter user to another"
            when: $db == "$external"
          - { name: secret, path: $chosen.passwordSecretRef.name }
          - { name: key, path: $chosen.passwordSecretRef.key, default: password, when: $secret }
          - { name: key, path: $chosen.name, default: MONGODB_DATABASE_ADMIN_PASSWORD }
          - { name: secret, path: "{.metadata.name}-custom-user-secret", when: $chosen }
          - { name: secret, path: .spec.secrets.users, default: percona-server-mongodb-users }
          - { name: login, source: user, key: MONGODB_DATABASE_ADMIN_USER, unless: $chosen }
          - { name: database, path: .parameters.database }
          - name: database
            choose:
              from: $chosen.roles
              by: .db
              where: [.db != "admin" && .db != "local" && .db != "config"]
              prefer: [.db == $db, .name != "read"]
              fallbacks: ["{$db}"]
              parameter: database
          - { name: front, path: .spec.sharding.mongos, when: .spec.sharding.enabled }
          - { name: front, path: ".spec.replsets[0]", unless: .spec.sharding.enabled }
          - { name: config, path: $front.configuration, parse: yaml }
          - { name: part, path: $front.name, default: rs0, unless: .spec.sharding.enabled }
          - { name: part, value: mongos-0, when: $front.expose.servicePerPod }
          - { name: part, value: mongos }
          - { name: short, path: "{.metadata.name}-{$part}.{.metadata.namespace}" }
          # Where plain connections are allowed too, TLS serves only a client that it would let in.
          - name: isTls
            value: "true"
            when: .spec.tls.mode == "requireTLS" || .parameters.clientSecret || $config.net.*.allowConnectionsWithoutCertificates like "true"
            unless: .spec.tls.mode == "disabled"
          - { name: ca, path: .spec.secrets.ssl, default: "{.metadata.name}-ssl" }
          # The operator's certificate has the name without .svc, and not the one with it.
          - { name: long, source: ca, key: tls.crt, transform: [{ tlsModeFor: "{$short}.svc" }] }
          - { name: brief, source: ca, key: tls.crt, transform: [{ tlsModeFor: $short }] }
          - { name: host, path: $short, when: $long == "verify-ca" && $brief == "require" }
          - { name: host, path: "{$short}.svc" }
          - { name: tls, source: ca, key: tls.crt, transform: [{ tlsModeFor: $host }] }
        sources:
          - { id: user, name: "{$secret}" }
          - { id: ca, name: "{$ca}", when: $isTls, optional: true }
          - { id: client, name: "{.parameters.clientSecret}", when: .parameters.clientSecret }
        mappings:
          - { name: type, value: mongodb }
          - { name: provider, value: percona }
          - { name: host, path: $host }
          - { name: port, path: $config.net.port, default: "{$front.port}", optional: true }
          - { name: username, path: $login, default: "{$chosen.name}" }
          - { name: password, source: user, key: "{$key}" }
          - name: administrator
            value: "true"
            when: '!$chosen || $chosen.roles[*].name like "root" || $chosen.roles[*].name like "userAdminAny*"'
          - { name: database, path: $database }
          - { name: authentication-database, path: $db }
          - name: replica-set
            path: $config.replication.replSetName
            default: "{$part}"
            unless: .spec.sharding.enabled
          - { name: ca.crt, source: ca, key: ca.crt, optional: true }
          - { name: tls-mode, path: $tls, default: verify-ca, when: $isTls }
          - { name: tls.crt, source: client, key: tls.crt }
          - { name: tls.key, source: client, key: tls.key }
