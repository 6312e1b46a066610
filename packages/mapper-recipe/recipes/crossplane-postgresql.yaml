apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: crossplane-postgresql }
spec:
  description: A PostgreSQL role from Crossplane's provider-sql
  service: { group: postgresql.sql.m.crossplane.io, kind: Role }
  model: true
  parameters:
    - { name: database, description: "Default: the ProviderConfig's defaultDatabase, or postgres." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - fail: the Role writes no Secret; set spec.writeConnectionSecretToRef
            unless: .spec.writeConnectionSecretToRef.name
          - fail: the role may not log in; set spec.forProvider.privileges.login to true
            when: .spec.forProvider.privileges.login == false
          # These describe the provider's own connection, to the same server.
          - { name: config, source: config, path: .spec }
          - { name: usual, path: $config.defaultDatabase }
          - { name: database, path: .parameters.database }
          - { name: database, choose: { fallbacks: ["{$usual}", postgres], parameter: database } }
          - { name: sslMode, path: $config.sslMode, default: verify-full, when: $config }
        sources:
          - { id: role, name: "{.spec.writeConnectionSecretToRef.name}" }
          - id: config
            apiVersion: postgresql.sql.m.crossplane.io/*
            kind: ProviderConfig
            name: "{.spec.providerConfigRef.name}"
            unless: .spec.providerConfigRef.kind == "ClusterProviderConfig"
            optional: true
        mappings:
          - { name: type, value: postgresql }
          - { name: provider, value: crossplane }
          - { name: host, source: role, key: endpoint }
          - { name: port, source: role, key: port, optional: true }
          - { name: username, source: role, key: username }
          - { name: password, source: role, key: password }
          - { name: administrator, value: "true", when: .spec.forProvider.privileges.superUser }
          - { name: database, path: $database }
          - { name: tls-mode, value: require, when: '$sslMode == "require" || $sslMode like "verify-*"' }
