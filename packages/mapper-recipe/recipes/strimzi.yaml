apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: strimzi
spec:
  description: A Kafka user from Strimzi
  service:
    group: kafka.strimzi.io
    kind: KafkaUser
  parameters:
    - name: listener
      description: "A listener of the Kafka. Default: the one for the user's authentication, internal and with TLS if there are several."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: authentication, value: tls, when: .spec.authentication.type == "tls-external" }
          - { name: authentication, path: .spec.authentication.type }
          - name: authentication
            fail: the KafkaUser has no spec.authentication, so it has no credentials
          - name: listener
            source: kafka
            choose:
              from: .spec.kafka.listeners
              where: [.authentication.type == .variables.authentication]
              prefer: [.type == "internal", .tls]
              parameter: listener
              item: declared
          - name: published
            source: kafka
            choose:
              from: .status.listeners
              where: [.name == .variables.listener]
              item: status
          - { name: protocol, value: SSL, when: .variables.authentication == "tls" }
          - { name: protocol, value: SASL_SSL, when: .variables.declared.tls }
          - { name: protocol, value: SASL_PLAINTEXT }
          - { name: servers, path: .variables.status.bootstrapServers, when: .variables.published }
          - name: servers
            fail: the Kafka has not published its listener {.variables.listener} yet
            when: .variables.listener
          - name: servers
            fail: the Kafka has no listener with the authentication {.variables.authentication}
          - { name: first, path: .variables.servers, transform: [{ before: "," }] }
          - { name: first, path: .variables.servers }
          - { name: host, path: .variables.first, transform: [{ before: ":" }] }
          - { name: port, path: .variables.first, transform: [{ after: ":" }] }
          - { name: ca, path: "{range .variables.status.certificates[*]}{@}{end}" }
          - { name: secret, path: .status.secret }
          - { name: secret, path: .metadata.name }
          - { name: user, path: .status.username }
          - { name: user, path: .metadata.name }
        sources:
          - id: kafka
            apiVersion: kafka.strimzi.io/*
            kind: Kafka
            name: "{.metadata.labels.strimzi\\.io/cluster}"
          - id: user
            apiVersion: v1
            kind: Secret
            name: "{.variables.secret}"
            unless: .spec.authentication.type == "tls-external"
        mappings:
          - { name: type, value: kafka }
          - { name: provider, value: strimzi }
          - { name: bootstrap-servers, path: .variables.servers }
          - { name: bootstrapServers, path: .variables.servers }
          - { name: host, path: .variables.host }
          - { name: port, path: .variables.port }
          - { name: securityProtocol, path: .variables.protocol }
          - name: saslMechanism
            value: SCRAM-SHA-512
            when: .variables.authentication == "scram-sha-512"
          - name: user
            path: .variables.user
            when: .variables.authentication == "scram-sha-512"
          - name: username
            path: .variables.user
            when: .variables.authentication == "scram-sha-512"
          - name: password
            source: user
            key: password
            when: .variables.authentication == "scram-sha-512"
          - name: sasl.jaas.config
            source: user
            key: sasl.jaas.config
            when: .variables.authentication == "scram-sha-512"
            optional: true
          - { name: tls.crt, source: user, key: user.crt, when: .spec.authentication.type == "tls" }
          - { name: tls.key, source: user, key: user.key, when: .spec.authentication.type == "tls" }
          - { name: ca.crt, path: .variables.ca, optional: true }
          - { name: certificates, path: .variables.ca, optional: true }
