# Quarkus 3, with no extension for bindings.
apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: quarkus
spec:
  for: quarkus
  presets:
    # Quarkus reads "$" and "\" in a value as its own syntax, so each is written as an expression's default.
    - types: [postgresql, mysql, sqlserver, oracle]
      variables:
        QUARKUS_DATASOURCE_JDBC_URL: "{{ .jdbcUrl }}"
        QUARKUS_DATASOURCE_USERNAME: "{{ .username }}"
        QUARKUS_DATASOURCE_PASSWORD: &password >-
          {{ .password | replace "$" "${svcbind.unset:$}" | replace `\` `${svcbind.unset:\}` }}
    - types: [redis, mongodb, rabbitmq, kafka]
      variables:
        QUARKUS_TLS_BOUND{{ upper .type }}_TRUST_STORE_PEM_CERTS: "{{ .caFile }}"
        QUARKUS_TLS_BOUND{{ upper .type }}_KEY_STORE_PEM_CLIENT_CERT: "{{ .certFile }}"
        QUARKUS_TLS_BOUND{{ upper .type }}_KEY_STORE_PEM_CLIENT_KEY: "{{ .keyFile }}"
        QUARKUS_TLS_BOUND{{ upper .type }}_HOSTNAME_VERIFICATION_ALGORITHM: &names >-
          {{ if eq .tls "verify-ca" }}NONE{{ else if .tls }}HTTPS{{ end }}
    - types: [postgresql]
      variables:
        QUARKUS_DATASOURCE_REACTIVE_URL: "postgresql://{{ .address }}/{{ uriescape .database }}"
        QUARKUS_DATASOURCE_REACTIVE_POSTGRESQL_SSL_MODE: "{{ .tls }}"
        QUARKUS_DATASOURCE_REACTIVE_TRUST_CERTIFICATE_PEM: "{{ if .caFile }}true{{ end }}"
        QUARKUS_DATASOURCE_REACTIVE_TRUST_CERTIFICATE_PEM_CERTS: "{{ .caFile }}"
        QUARKUS_DATASOURCE_REACTIVE_HOSTNAME_VERIFICATION_ALGORITHM: *names
    - types: [redis]
      variables:
        QUARKUS_REDIS_HOSTS: "{{ .uri }}"
        QUARKUS_REDIS_CLIENT_TYPE: "{{ if .cluster }}cluster{{ end }}"
        QUARKUS_REDIS_TLS_CONFIGURATION_NAME: &configuration "{{ if .tls }}bound{{ .type }}{{ end }}"
    - types: [mongodb]
      variables:
        QUARKUS_MONGODB_CONNECTION_STRING: "{{ .uri }}"
        QUARKUS_MONGODB_DATABASE: "{{ .database }}"
        QUARKUS_MONGODB_TLS: &tls "{{ if .tls }}true{{ end }}"
        QUARKUS_MONGODB_TLS_CONFIGURATION_NAME: *configuration
    - types: [rabbitmq]
      variables:
        RABBITMQ_HOST: "{{ .host }}"
        RABBITMQ_PORT: "{{ .port }}"
        RABBITMQ_USERNAME: "{{ .username }}"
        RABBITMQ_PASSWORD: *password
        RABBITMQ_VIRTUAL_HOST: "{{ .virtualHost }}"
        RABBITMQ_SSL: *tls
        MP_MESSAGING_CONNECTOR_SMALLRYE_RABBITMQ_TLS_CONFIGURATION_NAME: *configuration
    - types: [kafka]
      variables:
        KAFKA_BOOTSTRAP_SERVERS: "{{ .addresses }}"
        KAFKA_SECURITY_PROTOCOL: "{{ .securityProtocol }}"
        KAFKA_SASL_MECHANISM: "{{ .saslMechanism }}"
        KAFKA_SASL_JAAS_CONFIG: >-
          {{ .jaasConfig | replace "$" "${svcbind.unset:$}" | replace `\` `${svcbind.unset:\}` }}
        KAFKA_TLS_CONFIGURATION_NAME: *configuration
    - types: [elasticsearch]
      variables:
        QUARKUS_ELASTICSEARCH_HOSTS: "{{ .addresses }}"
        QUARKUS_ELASTICSEARCH_PROTOCOL: "http{{ if .tls }}s{{ end }}"
        QUARKUS_ELASTICSEARCH_USERNAME: "{{ .username }}"
        QUARKUS_ELASTICSEARCH_PASSWORD: *password
        # This client has no TLS settings of its own.
        JDK_JAVA_OPTIONS: "{{ with .jvmTrustStoreFile }}-Djavax.net.ssl.trustStore={{ . }}{{ end }}"
    - types: [infinispan]
      variables:
        QUARKUS_INFINISPAN_CLIENT_URI: "{{ .uri }}"
