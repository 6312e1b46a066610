apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: aiven-kafka
spec:
  description: Kafka from Aiven
  service:
    group: aiven.io
    kind: Kafka
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: secret, path: .spec.connInfoSecretTarget.name }
          - { name: secret, path: .metadata.name }
          - { name: prefix, path: .spec.connInfoSecretTarget.prefix }
          - { name: prefix, value: KAFKA_ }
          - name: protocol
            value: SASL_SSL
            when: .spec.userConfig.kafka_authentication_methods.sasl
          - { name: protocol, value: SSL }
        sources:
          - { id: connection, apiVersion: v1, kind: Secret, name: "{.variables.secret}" }
        mappings:
          - { name: type, value: kafka }
          - { name: provider, value: aiven }
          - { name: host, source: connection, key: "{.variables.prefix}HOST" }
          - { name: port, source: connection, key: "{.variables.prefix}PORT" }
          - name: sasl-host
            source: connection
            key: "{.variables.prefix}SASL_HOST"
            optional: true
            when: .spec.userConfig.kafka_authentication_methods.sasl
          - name: sasl-port
            source: connection
            key: "{.variables.prefix}SASL_PORT"
            optional: true
            when: .spec.userConfig.kafka_authentication_methods.sasl
          - { name: securityProtocol, path: .variables.protocol }
          - name: saslMechanism
            value: SCRAM-SHA-512
            when: .spec.userConfig.kafka_authentication_methods.sasl
          - { name: user, source: connection, key: "{.variables.prefix}USERNAME" }
          - { name: password, source: connection, key: "{.variables.prefix}PASSWORD" }
          - name: tls.crt
            source: connection
            key: "{.variables.prefix}ACCESS_CERT"
            optional: true
            unless: .spec.userConfig.kafka_authentication_methods.sasl
          - name: tls.key
            source: connection
            key: "{.variables.prefix}ACCESS_KEY"
            optional: true
            unless: .spec.userConfig.kafka_authentication_methods.sasl
          - { name: ca.crt, source: connection, key: "{.variables.prefix}CA_CERT", optional: true }
          - name: certificates
            source: connection
            key: "{.variables.prefix}CA_CERT"
            optional: true
    - kind: GoV1Template
      spec:
        mappings:
          - { name: host, value: '{{ index . "sasl-host" | default .host }}' }
          - { name: port, value: '{{ index . "sasl-port" | default .port }}' }
    - kind: GoV1Template
      spec:
        mappings:
          - { name: bootstrap-servers, value: "{{ .host }}:{{ .port }}" }
          - { name: bootstrapServers, value: "{{ .host }}:{{ .port }}" }
          - { name: username, value: "{{ .user }}" }
          - name: sasl.jaas.config
            value: '{{ $quoted := index . "password" | replace "\\" "\\\\" | replace "\"" "\\\"" }}{{ if index . "saslMechanism" }}org.apache.kafka.common.security.scram.ScramLoginModule required username="{{ .user }}" password="{{ $quoted }}";{{ end }}'
  omit: [sasl-host, sasl-port]
  omitIfEmpty: [sasl.jaas.config]
