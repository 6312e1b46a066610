apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: scylla }
spec:
  description: ScyllaDB from its operator
  service: { group: scylla.scylladb.com, kind: ScyllaCluster }
  model: true
  testedWith: "1.21"
  parameters:
    - { name: user, description: "Default: the entry username of passwordSecret, or none." }
    - { name: database, description: "The keyspace. Default: none." }
    - name: passwordSecret
      description: A Secret with the entry password, since the operator makes none.
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: configMap, path: ".spec.datacenter.racks[0].scyllaConfig", default: scylla-config }
          - { name: config, source: config, key: scylla.yaml, parse: yaml }
          - fail: the cluster asks for a password, and the operator makes none; put it in a Secret, and name that in the parameter passwordSecret
            when: $config.authenticator like "*Password*" || .spec.scyllaArgs like "*PasswordAuthenticator*" || .parameters.user
            unless: .parameters.passwordSecret
          - { name: user, path: .parameters.user }
          - { name: user, source: user, key: username }
          - name: user
            fail: the Secret {.parameters.passwordSecret} has no entry username; set the parameter user
            when: .parameters.passwordSecret
        sources:
          - { id: config, kind: ConfigMap, name: "{$configMap}", optional: true }
          - { id: user, name: "{.parameters.passwordSecret}", when: .parameters.passwordSecret }
        mappings:
          - { name: type, value: cassandra }
          - { name: provider, value: scylla }
          - { name: host, path: "{.metadata.name}-client.{.metadata.namespace}.svc" }
          - { name: database, path: .parameters.database, optional: true }
          - { name: local-datacenter, path: .spec.datacenter.name, optional: true }
          - { name: username, path: $user, optional: true }
          - { name: password, source: user, key: password }
