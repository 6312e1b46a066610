apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: external-secrets
spec:
  description: All entries of an ExternalSecret
  service:
    group: external-secrets.io
    kind: ExternalSecret
  testedWith: "0.16.2"
  parameters:
    - name: type
      description: "The binding's type. Default: the entry type, or else external-secrets."
  steps:
    - kind: GoV1Template
      spec:
        mappings:
          - { name: type, value: '{{ index . "type" | default "external-secrets" }}' }
          - { name: provider, value: '{{ index . "provider" | default "external-secrets" }}' }
    - kind: JSONPath
      spec:
        mappings:
          - { name: type, path: .parameters.type, optional: true }
