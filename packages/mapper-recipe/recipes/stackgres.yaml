apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: stackgres }
spec:
  description: PostgreSQL from StackGres
  service: { group: stackgres.io, kind: SGCluster }
  model: true
  parameters:
    - { name: user, description: "The one in spec.configurations.binding, or else postgres." }
    - { name: database, description: "Default: the one in spec.configurations.binding, or postgres." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: published, path: .spec.configurations.binding.username, default: postgres }
          - { name: user, choose: { fallbacks: ["{$published}"], parameter: user } }
          - { name: secret, path: .status.binding.name, default: "{.metadata.name}-binding" }
          - { name: service, source: binding, key: host, transform: [{ before: . }] }
          - name: service
            path: .spec.configurations.patroni.initialConfig.scope
            default: "{.metadata.name}"
          - { name: database, path: .parameters.database, default: "{.spec.configurations.binding.database}" }
          # The operator escapes nothing in its URI, so no parser can read it.
          - { name: database, source: binding, key: uri, transform: [{ afterLast: "@" }, { after: / }] }
          - { name: own, path: .spec.postgres.ssl.certificateSecretKeySelector.name }
          - { name: ca, path: $own, default: "{.metadata.name}-ssl" }
          - { name: caKey, value: tls.crt, unless: $own }
          - { name: caKey, value: ca.crt }
        sources:
          - { id: binding, name: "{$secret}" }
          - { id: ca, name: "{$ca}", when: .spec.postgres.ssl.enabled, optional: true }
        mappings:
          - { name: type, value: postgresql }
          - { name: provider, value: stackgres }
          - { name: host, path: "{$service}.{.metadata.namespace}.svc" }
          - { name: port, source: binding, key: port, optional: true }
          - { name: username, source: binding, key: username }
          - { name: password, source: binding, key: password }
          - { name: administrator, value: "true", when: $user == "postgres" }
          - { name: database, path: $database, default: postgres }
          - { name: ca.crt, source: ca, key: "{$caKey}", optional: true }
          - { name: tls-mode, value: verify-ca, when: .spec.postgres.ssl.enabled }
