apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: redpanda
spec:
  description: A Kafka user from Redpanda's operator
  service:
    group: cluster.redpanda.com
    kind: User
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - name: external
            fail: the User has no spec.cluster.clusterRef; write a ClusterRecipe for that cluster
            unless: .spec.cluster.clusterRef.name
          - name: anonymous
            fail: the User has no spec.authentication, so it has no password
            unless: .spec.authentication
          - { name: service, source: cluster, path: .spec.clusterSpec.fullnameOverride }
          - { name: service, source: cluster, path: .spec.clusterSpec.nameOverride }
          - { name: service, path: .spec.cluster.clusterRef.name }
          - { name: port, source: cluster, path: .spec.clusterSpec.listeners.kafka.port }
          - { name: port, value: "9093" }
          - { name: tls, source: cluster, path: .spec.clusterSpec.listeners.kafka.tls.enabled }
          - { name: tls, source: cluster, path: .spec.clusterSpec.tls.enabled }
          - { name: protocol, value: SASL_PLAINTEXT, when: .variables.tls == false }
          - { name: protocol, value: SASL_SSL }
          - { name: mechanism, path: .spec.authentication.type, transform: [{ convert: upper }] }
          - { name: mechanism, value: SCRAM-SHA-512 }
          - { name: key, path: .spec.authentication.password.valueFrom.secretKeyRef.key }
          - { name: key, value: password }
        sources:
          - id: cluster
            apiVersion: cluster.redpanda.com/*
            kind: Redpanda
            name: "{.spec.cluster.clusterRef.name}"
            optional: true
          - id: password
            apiVersion: v1
            kind: Secret
            name: "{.spec.authentication.password.valueFrom.secretKeyRef.name}"
            when: .spec.authentication.password.valueFrom.secretKeyRef
          - id: ca
            apiVersion: v1
            kind: Secret
            name: "{.variables.service}-default-root-certificate"
            when: .variables.protocol == "SASL_SSL"
            optional: true
        mappings:
          - { name: type, value: kafka }
          - { name: provider, value: redpanda }
          - { name: host, path: "{.variables.service}.{.metadata.namespace}.svc" }
          - { name: port, path: .variables.port }
          - { name: securityProtocol, path: .variables.protocol }
          - { name: saslMechanism, path: .variables.mechanism }
          - { name: user, path: .metadata.name }
          - name: password
            source: password
            key: "{.variables.key}"
            default: "{.spec.authentication.password.value}"
          - { name: ca.crt, source: ca, key: ca.crt, optional: true }
          - { name: certificates, source: ca, key: ca.crt, optional: true }
    - kind: GoV1Template
      spec:
        mappings:
          - { name: bootstrap-servers, value: "{{ .host }}:{{ .port }}" }
          - { name: bootstrapServers, value: "{{ .host }}:{{ .port }}" }
          - { name: username, value: "{{ .user }}" }
          - name: sasl.jaas.config
            value: '{{ $quoted := index . "password" | replace "\\" "\\\\" | replace "\"" "\\\"" }}{{ if index . "saslMechanism" }}org.apache.kafka.common.security.scram.ScramLoginModule required username="{{ .user }}" password="{{ $quoted }}";{{ end }}'
  omitIfEmpty: [sasl.jaas.config]
