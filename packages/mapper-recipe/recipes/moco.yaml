apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: moco }
spec:
  description: MySQL from MOCO
  service: { group: moco.cybozu.com, kind: MySQLCluster }
  model: true
  parameters:
    - { name: user, description: "moco-writable or moco-readonly. Default: moco-writable." }
    - { name: database, description: "Default: none." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: user, choose: { fallbacks: [moco-writable, moco-readonly], parameter: user } }
          - { name: role, path: $user, transform: [{ after: "-" }, { convert: upper }] }
        sources:
          - { id: users, name: "moco-{.metadata.name}" }
        mappings:
          - { name: type, value: mysql }
          - { name: provider, value: moco }
          - { name: host, path: "moco-{.metadata.name}-primary.{.metadata.namespace}.svc" }
          - { name: username, path: $user }
          - { name: password, source: users, key: "{$role}_PASSWORD" }
          - { name: database, path: .parameters.database, optional: true }
