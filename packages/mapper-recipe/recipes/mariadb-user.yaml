apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: mariadb-user }
spec:
  description: A MariaDB user from mariadb-operator
  service: { group: k8s.mariadb.com, kind: User }
  model: true
  parameters:
    - { name: database, description: "Default: the only one in the user's Grants." }
    - { name: passwordSecret, description: "A Secret with the entry password, if the spec has only a hash." }
    - { name: clientSecret, description: "A Secret with tls.crt and tls.key, if spec.require asks for them." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - fail: spec.mariaDbRef names an {.spec.mariaDbRef.kind}; bind the password's Secret, with the parameter host
            when: .spec.mariaDbRef.kind like "External*"
          - fail: spec.require asks for a client certificate; name its Secret in the parameter clientSecret
            when: .spec.require.x509 || .spec.require.issuer || .spec.require.subject
            unless: .parameters.clientSecret
          - { name: key, path: .spec.passwordSecretKeyRef.key, unless: .parameters.passwordSecret }
          - { name: key, value: password }
          - { name: secret, path: .parameters.passwordSecret, default: "{.spec.passwordSecretKeyRef.name}" }
          - name: secret
            fail: the spec names no password; set spec.passwordSecretKeyRef or, beside a hash or a plugin, the parameter passwordSecret
          - { name: server, source: server, path: .spec }
          - { name: serverName, path: .spec.mariaDbRef.name }
          - { name: login, path: .spec.name, default: "{.metadata.name}" }
          - name: everything
            source: grants
            choose:
              from: .items
              by: .spec.database
              where:
                - .spec.username == $login && .spec.mariaDbRef.name == $serverName
                - .spec.database == "*" && .spec.privileges[*] like "ALL*"
          - { name: database, path: .parameters.database }
          - name: database
            source: grants
            choose:
              from: .items
              by: .spec.database
              where: [.spec.username == $login && .spec.mariaDbRef.name == $serverName, .spec.database != "*"]
              parameter: database
          - name: service
            path: "{$serverName}-primary"
            when: $server.replication.enabled || $server.galera.enabled
          - { name: service, path: $serverName }
          - { name: host, path: "{$service}.{.metadata.namespace}.svc" }
          - { name: own, path: $server.tls.serverCertSecretRef.name }
          - name: tls
            source: own
            key: tls.crt
            transform: [{ tlsModeFor: $host }]
            default: verify-ca
            when: $own
        sources:
          - id: server
            apiVersion: k8s.mariadb.com/*
            kind: MariaDB
            name: "{.spec.mariaDbRef.name}"
            namespace: "{.spec.mariaDbRef.namespace}"
            advice: keep the User in the namespace of its MariaDB, and share it from there with a BindingExport
          - { id: grants, apiVersion: k8s.mariadb.com/*, kind: Grant, selector: {}, optional: true }
          - { id: user, name: "{$secret}" }
          - id: ca
            name: "{.spec.mariaDbRef.name}-ca-bundle"
            unless: $server.tls.enabled == false
            optional: true
          - { id: own, name: "{$own}", optional: true }
          - { id: client, name: "{.parameters.clientSecret}", when: .parameters.clientSecret }
        mappings:
          - { name: type, value: mysql }
          - { name: provider, value: mariadb }
          - { name: host, path: $host }
          - { name: port, path: $server.port, optional: true }
          - { name: username, path: $login }
          - { name: password, source: user, key: "{$key}" }
          - { name: administrator, value: "true", when: $everything }
          - { name: database, path: $database, optional: true }
          - { name: ca.crt, source: ca, key: ca.crt, optional: true }
          - { name: tls-mode, path: $tls, default: require, when: $server.tls.enabled }
          - { name: tls.crt, source: client, key: tls.crt }
          - { name: tls.key, source: client, key: tls.key }
