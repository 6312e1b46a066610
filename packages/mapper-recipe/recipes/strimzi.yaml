apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: strimzi }
spec:
  description: A Kafka user from Strimzi
  service: { group: kafka.strimzi.io, kind: KafkaUser }
  model: true
  parameters:
    - name: listener
      description: "A listener of the Kafka. Default: the one for the user's authentication, inside the cluster and with TLS if there are several."
    - { name: bootstrapServers, description: "The listener's address, for a Kafka in another namespace." }
    - { name: caSecret, description: "A Secret with the authority of such a Kafka, in ca.crt." }
    - { name: tls, description: "With disable, such a Kafka's listener is plain.", default: require }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - name: authentication
            path: .spec.authentication.type
            transform: [{ replace: tls-external, with: tls }]
          - name: authentication
            fail: the KafkaUser has no spec.authentication, so it has no credentials; give it one
          - name: listener
            source: kafka
            choose:
              from: .spec.kafka.listeners
              where: [.authentication.type == $authentication]
              prefer: [.type == "internal" || .type == "cluster-ip", .tls, .type == "internal"]
              parameter: listener
              item: declared
          - name: listener
            fail: the Kafka has no listener with the authentication {$authentication}; add one
            unless: .parameters.bootstrapServers
          - name: published
            source: kafka
            choose: { from: .status.listeners, where: [.name == $listener], item: status }
          - { name: servers, path: .parameters.bootstrapServers }
          - name: servers
            path: "{range $status.addresses[*]},[{.host}]:{.port}{end}"
            transform: [{ after: "," }]
            when: $status.addresses[*].host like "*:*"
          - { name: servers, path: $status.bootstrapServers }
          - name: servers
            path: "{range $status.addresses[*]},{.host}:{.port}{end}"
            transform: [{ after: "," }]
          - { name: servers, fail: "the Kafka has not published its listener {$listener} yet; wait for it" }
          - { name: ca, source: ca, key: ca.crt, default: "{range $status.certificates[*]}{@}{end}" }
          - { name: tls, path: .parameters.tls, when: .parameters.bootstrapServers }
          - { name: tls, value: require, when: $declared.tls }
          - { name: isScram, value: "true", when: $authentication == "scram-sha-512" }
          - { name: secret, path: .status.secret, default: "{.metadata.name}" }
        sources:
          - id: kafka
            apiVersion: kafka.strimzi.io/*
            kind: Kafka
            name: '{.metadata.labels.strimzi\.io/cluster}'
            unless: .parameters.bootstrapServers
            advice: if the Kafka is in another namespace and watches this one, set the parameters bootstrapServers and caSecret
          - { id: user, name: "{$secret}", unless: .spec.authentication.type == "tls-external" }
          - { id: ca, name: "{.parameters.caSecret}", when: .parameters.caSecret }
        mappings:
          - { name: type, value: kafka }
          - { name: provider, value: strimzi }
          - { name: hosts, path: $servers }
          - { name: sasl-mechanism, value: SCRAM-SHA-512, when: $isScram }
          - { name: username, path: .status.username, default: "{.metadata.name}", when: $isScram }
          - { name: password, source: user, key: password, when: $isScram }
          - { name: tls.crt, source: user, key: user.crt, unless: $isScram }
          - { name: tls.key, source: user, key: user.key, unless: $isScram }
          - { name: ca.crt, path: $ca, optional: true }
          - { name: tls-mode, path: $tls, optional: true }
