apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: dragonfly
spec:
  description: Dragonfly from its operator
  service:
    group: dragonflydb.io
    kind: Dragonfly
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: service, path: .spec.serviceSpec.name }
          - { name: service, path: .metadata.name }
        sources:
          - id: password
            apiVersion: v1
            kind: Secret
            name: "{.spec.authentication.passwordFromSecret.name}"
            when: .spec.authentication.passwordFromSecret
          - id: ca
            apiVersion: v1
            kind: Secret
            name: "{.spec.tlsSecretRef.name}"
            optional: true
        mappings:
          - { name: type, value: redis }
          - { name: provider, value: dragonfly }
          - { name: host, path: "{.variables.service}.{.metadata.namespace}.svc" }
          - { name: port, value: "6379" }
          - name: password
            source: password
            key: "{.spec.authentication.passwordFromSecret.key}"
          - { name: ssl, value: "true", when: .spec.tlsSecretRef.name }
          - { name: ca.crt, source: ca, key: ca.crt, optional: true }
          - { name: certificates, source: ca, key: ca.crt, optional: true }
    - kind: GoV1Template
      spec:
        mappings:
          - name: uri
            value: redis{{ if index . "ssl" }}s{{ end }}://{{ with index . "password" }}:{{ uriescape . }}@{{ end }}{{ .host }}:{{ .port }}
