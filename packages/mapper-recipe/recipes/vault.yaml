apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: vault }
spec:
  description: Dynamic credentials from the Vault Secrets Operator
  service: { group: secrets.hashicorp.com, kind: VaultDynamicSecret }
  model: true
  parameters:
    - name: type
      description: "The binding's type, such as postgresql. Default: the entry type, or vault."
    - { name: host, description: "Default: the entry host, if a transformation adds one." }
    - { name: port, description: "Default: the entry port, or none." }
    - { name: database, description: "Default: the entry database, or none." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: type, path: .parameters.type }
          - { name: type, source: lease, key: type, default: vault }
        sources:
          - { id: lease, name: "{.spec.destination.name}", inherit: true }
        mappings:
          - { name: type, path: $type }
          - { name: provider, value: vault }
          - { name: host, path: .parameters.host, optional: true }
          - { name: port, path: .parameters.port, optional: true }
          - { name: database, path: .parameters.database, optional: true }
  # The whole reply, and what changes at each renewal though the credentials do not.
  omit: [_raw, ttl, last_vault_rotation, rotation_period, rotation_schedule, rotation_window]
