apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: vault
spec:
  description: Dynamic credentials from the Vault Secrets Operator
  service:
    group: secrets.hashicorp.com
    kind: VaultDynamicSecret
  parameters:
    - name: type
      description: The binding's type, such as postgresql.
      default: vault
    - name: host
      description: "Default: none, since Vault does not say."
    - name: port
      description: "Default: none."
    - name: database
      description: "Default: none."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        sources:
          - { id: lease, apiVersion: v1, kind: Secret, name: "{.spec.destination.name}" }
        mappings:
          - { name: type, path: .parameters.type }
          - { name: provider, value: vault }
          - { name: username, source: lease, key: username }
          - { name: password, source: lease, key: password }
          - { name: host, path: .parameters.host, optional: true }
          - { name: port, path: .parameters.port, optional: true }
          - { name: database, path: .parameters.database, optional: true }
