apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: oracle-mysql }
spec:
  description: MySQL from Oracle's operator, as its root user
  service: { group: mysql.oracle.com, kind: InnoDBCluster }
  model: true
  parameters:
    - { name: database, description: "Default: none." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: secret, path: .spec.tlsCASecretName, default: "{.metadata.name}-ca" }
          - { name: ca, source: ca, key: ca.pem }
          - { name: ca, source: ca, key: ca.crt }
        sources:
          - { id: root, name: "{.spec.secretName}" }
          - { id: ca, name: "{$secret}", unless: .spec.tlsUseSelfSigned, optional: true }
        mappings:
          - { name: type, value: mysql }
          - { name: provider, value: oracle }
          - { name: host, path: "{.metadata.name}.{.metadata.namespace}.svc" }
          - { name: port, value: "6446", when: .spec.service.defaultPort == "mysql-ro" }
          - { name: username, source: root, key: rootUser, default: root }
          - { name: password, source: root, key: rootPassword }
          - { name: administrator, value: "true" }
          - { name: database, path: .parameters.database, optional: true }
          - { name: ca.crt, path: $ca, optional: true }
          - { name: tls-mode, value: verify-ca }
