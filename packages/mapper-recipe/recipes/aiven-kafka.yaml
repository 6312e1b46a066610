apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: aiven-kafka }
spec:
  description: Kafka from Aiven, as its administrator
  service: { group: aiven.io, kind: Kafka }
  model: true
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - fail: the operator writes no Secret, since spec.connInfoSecretTargetDisabled is set; bind a Secret of your own
            when: .spec.connInfoSecretTargetDisabled
          - { name: secret, path: .spec.connInfoSecretTarget.name, default: "{.metadata.name}" }
          - { name: prefix, path: .spec.connInfoSecretTarget.prefix, default: KAFKA_ }
          - { name: sasl, path: .spec.userConfig.kafka_authentication_methods.sasl }
          - { name: mechanisms, path: .spec.userConfig.kafka_sasl_mechanisms }
          - { name: mechanism, value: SCRAM-SHA-512, unless: $mechanisms.scram_sha_512 == false }
          - { name: mechanism, value: SCRAM-SHA-256, unless: $mechanisms.scram_sha_256 == false }
          - { name: mechanism, value: PLAIN, unless: $mechanisms.plain == false }
          - name: mechanism
            fail: spec.userConfig.kafka_sasl_mechanisms has none that takes a password; turn one on
            when: $sasl
          - { name: host, source: connection, key: "{$prefix}SASL_HOST", when: $sasl }
          - { name: host, source: connection, key: "{$prefix}HOST" }
          # Beside certificates, SASL has a port of its own. PORT is SASL's only where they are off.
          - { name: port, source: connection, key: "{$prefix}SASL_PORT", when: $sasl }
          - name: port
            source: connection
            key: "{$prefix}PORT"
            when: "!$sasl || .spec.userConfig.kafka_authentication_methods.certificate == false"
        sources:
          - { id: connection, name: "{$secret}" }
        mappings:
          - { name: type, value: kafka }
          - { name: provider, value: aiven }
          - { name: host, path: $host }
          - { name: port, path: $port }
          - { name: sasl-mechanism, path: $mechanism, when: $sasl }
          - { name: username, source: connection, key: "{$prefix}USERNAME" }
          - { name: password, source: connection, key: "{$prefix}PASSWORD" }
          - { name: administrator, value: "true" }
          - { name: tls.crt, source: connection, key: "{$prefix}ACCESS_CERT", unless: $sasl }
          - { name: tls.key, source: connection, key: "{$prefix}ACCESS_KEY", unless: $sasl }
          - { name: ca.crt, source: connection, key: "{$prefix}CA_CERT", optional: true }
          - { name: tls-mode, value: require }
