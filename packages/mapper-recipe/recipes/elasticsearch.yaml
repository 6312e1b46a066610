apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: elasticsearch
spec:
  description: Elasticsearch from ECK
  service:
    group: elasticsearch.k8s.elastic.co
    kind: Elasticsearch
  parameters:
    - name: user
      description: "The name of a basic-auth Secret in spec.auth.fileRealm. Default: the user elastic."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - name: realm
            when: .parameters.user
            choose:
              from: .spec.auth.fileRealm
              by: .secretName
              fallbacks: [elastic]
              parameter: user
              item: chosen
          - { name: secret, path: .variables.chosen.secretName }
          - { name: secret, path: "{.metadata.name}-es-elastic-user" }
          - { name: key, value: password, when: .variables.chosen }
          - { name: key, value: elastic }
          - name: scheme
            value: http
            when: .spec.http.tls.selfSignedCertificate.disabled
            unless: .spec.http.tls.certificate.secretName
          - { name: scheme, value: https }
        sources:
          - { id: user, apiVersion: v1, kind: Secret, name: "{.variables.secret}" }
          - id: ca
            apiVersion: v1
            kind: Secret
            name: "{.metadata.name}-es-http-certs-public"
            when: .variables.scheme == "https"
            optional: true
        mappings:
          - { name: type, value: elasticsearch }
          - { name: provider, value: eck }
          - { name: scheme, path: .variables.scheme }
          - { name: host, path: "{.metadata.name}-es-http.{.metadata.namespace}.svc" }
          - { name: port, value: "9200" }
          - { name: username, source: user, key: username, default: elastic }
          - { name: password, source: user, key: "{.variables.key}" }
          - { name: ca.crt, source: ca, key: ca.crt, optional: true }
          - { name: certificates, source: ca, key: ca.crt, optional: true }
    - kind: GoV1Template
      spec:
        mappings:
          - { name: uri, value: "{{ .scheme }}://{{ .host }}:{{ .port }}" }
          - { name: uris, value: "{{ .scheme }}://{{ .host }}:{{ .port }}" }
  omit: [scheme]
