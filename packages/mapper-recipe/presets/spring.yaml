# Spring Boot 3.1 and later, with or without Spring Cloud Bindings.
apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: spring
spec:
  for: spring
  presets:
    # Spring expands ${...} in values, so in a password that holds "${", each "$" and "\" is a placeholder's default.
    - types: [postgresql, mysql, sqlserver, oracle]
      variables:
        SPRING_DATASOURCE_URL: "{{ .jdbcUrl }}"
        SPRING_DATASOURCE_USERNAME: "{{ .username }}"
        SPRING_DATASOURCE_PASSWORD: &password >-
          {{ if contains "${" .password }}{{ .password | replace "$" "${svcbind.unset:$}" | replace `\` `${svcbind.unset:\}` }}
          {{- else }}{{ .password }}{{ end }}
    - types: [postgresql, mysql]
      variables:
        SPRING_R2DBC_URL: "{{ .r2dbcUrl }}"
        SPRING_R2DBC_USERNAME: "{{ .username }}"
        SPRING_R2DBC_PASSWORD: *password
    - types: [postgresql]
      variables:
        SPRING_R2DBC_URL: >-
          r2dbc:postgresql:{{ if contains "," .addresses }}failover:{{ end }}//{{ .addresses }}/{{ uriescape .database }}
          {{- with .tls }}?sslMode={{ . }}{{ end }}
          {{- with .caFile }}&sslRootCert={{ . }}{{ end }}
          {{- with .keyFile }}&sslCert={{ $.certFile }}&sslKey={{ . }}{{ end }}
    - types: [redis, mongodb, rabbitmq, kafka, cassandra, elasticsearch]
      variables:
        SPRING_SSL_BUNDLE_PEM_BOUND{{ upper .type }}_TRUSTSTORE_CERTIFICATE: "{{ with .caFile }}file:{{ . }}{{ end }}"
        SPRING_SSL_BUNDLE_PEM_BOUND{{ upper .type }}_KEYSTORE_CERTIFICATE: "{{ with .certFile }}file:{{ . }}{{ end }}"
        SPRING_SSL_BUNDLE_PEM_BOUND{{ upper .type }}_KEYSTORE_PRIVATEKEY: "{{ with .keyFile }}file:{{ . }}{{ end }}"
    - types: [redis]
      variables:
        SPRING_DATA_REDIS_HOST: "{{ .host }}"
        SPRING_DATA_REDIS_PORT: "{{ .port }}"
        SPRING_DATA_REDIS_CLUSTER_NODES: "{{ if .cluster }}{{ .addresses }}{{ end }}"
        SPRING_DATA_REDIS_USERNAME: "{{ .username }}"
        SPRING_DATA_REDIS_PASSWORD: *password
        SPRING_DATA_REDIS_DATABASE: "{{ .database }}"
        SPRING_DATA_REDIS_SSL_ENABLED: &tls "{{ if .tls }}true{{ end }}"
        SPRING_DATA_REDIS_SSL_BUNDLE: &bundle "{{ if or .caFile .keyFile }}bound{{ .type }}{{ end }}"
    - types: [mongodb]
      variables:
        # Boot 4 reads the first two, and Boot 3 the others.
        SPRING_MONGODB_URI: "{{ .uri }}"
        SPRING_MONGODB_SSL_BUNDLE: *bundle
        SPRING_DATA_MONGODB_URI: "{{ .uri }}"
        SPRING_DATA_MONGODB_SSL_BUNDLE: *bundle
    - types: [rabbitmq]
      variables:
        SPRING_RABBITMQ_ADDRESSES: "{{ .addresses }}"
        SPRING_RABBITMQ_USERNAME: "{{ .username }}"
        SPRING_RABBITMQ_PASSWORD: *password
        SPRING_RABBITMQ_VIRTUALHOST: "{{ .virtualHost }}"
        SPRING_RABBITMQ_SSL_ENABLED: *tls
        SPRING_RABBITMQ_SSL_BUNDLE: *bundle
        SPRING_RABBITMQ_SSL_VERIFYHOSTNAME: '{{ if eq .tls "verify-ca" }}false{{ end }}'
    - types: [kafka]
      variables:
        SPRING_KAFKA_BOOTSTRAPSERVERS: "{{ .addresses }}"
        SPRING_KAFKA_SECURITY_PROTOCOL: "{{ .securityProtocol }}"
        SPRING_KAFKA_PROPERTIES_SASL_MECHANISM: "{{ .saslMechanism }}"
        SPRING_KAFKA_PROPERTIES_SASL_JAAS_CONFIG: >-
          {{ if contains "${" .jaasConfig }}{{ .jaasConfig | replace "$" "${svcbind.unset:$}" | replace `\` `${svcbind.unset:\}` }}
          {{- else }}{{ .jaasConfig }}{{ end }}
        SPRING_KAFKA_SSL_BUNDLE: *bundle
    - types: [cassandra]
      variables:
        SPRING_CASSANDRA_CONTACTPOINTS: "{{ .addresses }}"
        SPRING_CASSANDRA_LOCALDATACENTER: "{{ .datacenter }}"
        SPRING_CASSANDRA_KEYSPACENAME: "{{ .database }}"
        SPRING_CASSANDRA_USERNAME: "{{ .username }}"
        SPRING_CASSANDRA_PASSWORD: *password
        SPRING_CASSANDRA_SSL_ENABLED: *tls
        SPRING_CASSANDRA_SSL_BUNDLE: *bundle
    - types: [elasticsearch]
      variables:
        SPRING_ELASTICSEARCH_URIS: "{{ .uris }}"
        SPRING_ELASTICSEARCH_USERNAME: "{{ .username }}"
        SPRING_ELASTICSEARCH_PASSWORD: *password
        SPRING_ELASTICSEARCH_RESTCLIENT_SSL_BUNDLE: *bundle
    - types: [artemis]
      variables:
        SPRING_ARTEMIS_MODE: native
        SPRING_ARTEMIS_BROKERURL: "{{ .brokerUrl }}"
        SPRING_ARTEMIS_USER: "{{ .username }}"
        SPRING_ARTEMIS_PASSWORD: *password
    - types: [infinispan]
      variables:
        INFINISPAN_REMOTE_CONNECTIONURI: "{{ .uri }}"
