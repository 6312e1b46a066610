apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: opensearch-opster
spec:
  description: OpenSearch from its operator, in its earlier API group, as its administrator
  service:
    group: opensearch.opster.io
    kind: OpenSearchCluster
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: secret, path: .spec.security.config.adminCredentialsSecret.name }
          - { name: secret, path: "{.metadata.name}-admin-password" }
          - { name: service, path: .spec.general.serviceName }
          - { name: service, path: .metadata.name }
          - name: scheme
            value: https
            when: .spec.security.tls.http
            unless: .spec.security.tls.http.enabled == false
          - { name: scheme, value: http }
          - { name: ca, path: .spec.security.tls.http.caSecret.name }
          - { name: ca, path: .spec.security.tls.http.secret.name }
          - { name: ca, path: "{.metadata.name}-ca" }
        sources:
          - { id: user, apiVersion: v1, kind: Secret, name: "{.variables.secret}" }
          - id: ca
            apiVersion: v1
            kind: Secret
            name: "{.variables.ca}"
            when: .variables.scheme == "https"
            optional: true
        mappings:
          - { name: type, value: opensearch }
          - { name: provider, value: opensearch }
          - { name: scheme, path: .variables.scheme }
          - { name: host, path: "{.variables.service}.{.metadata.namespace}.svc" }
          - { name: port, path: .spec.general.httpPort, default: "9200" }
          - { name: username, source: user, key: username }
          - { name: password, source: user, key: password }
          - { name: ca.crt, source: ca, key: ca.crt, optional: true }
          - { name: certificates, source: ca, key: ca.crt, optional: true }
    - kind: GoV1Template
      spec:
        mappings:
          - { name: uri, value: "{{ .scheme }}://{{ .host }}:{{ .port }}" }
          - { name: uris, value: "{{ .scheme }}://{{ .host }}:{{ .port }}" }
  omit: [scheme]
