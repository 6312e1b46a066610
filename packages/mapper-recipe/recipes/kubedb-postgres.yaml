apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: kubedb-postgres }
spec:
  description: PostgreSQL from KubeDB, as its superuser
  service: { group: kubedb.com, kind: Postgres }
  model: true
  parameters:
    - { name: database, description: "Default: postgres." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - fail: spec.authSecret is a virtual secret, which no Secret holds; sync it into one, and bind that
            when: .spec.authSecret.secretStoreName
          - { name: secret, path: .spec.authSecret.name, default: "{.metadata.name}-auth" }
          - name: client
            path: .spec.tls.certificates[?(@.alias=="client")].secretName
            default: "{.metadata.name}-client-cert"
          - { name: tls, value: disable, when: .spec.sslMode == "disable" }
          - { name: tls, value: require, when: .spec.tls }
        sources:
          - { id: user, name: "{$secret}" }
          - { id: client, name: "{$client}", when: .spec.tls, optional: true }
        mappings:
          - { name: type, value: postgresql }
          - { name: provider, value: kubedb }
          - { name: host, path: "{.metadata.name}.{.metadata.namespace}.svc" }
          - name: port
            path: .spec.serviceTemplates[?(@.alias=="primary")].spec.ports[?(@.name=="primary")].port
            optional: true
          - { name: username, source: user, key: username }
          - { name: password, source: user, key: password }
          - { name: administrator, value: "true" }
          - { name: database, path: .parameters.database, default: postgres }
          - { name: tls-mode, path: $tls, default: "{.spec.sslMode}", optional: true }
          - { name: ca.crt, source: client, key: ca.crt, optional: true }
          - { name: tls.crt, source: client, key: tls.crt, when: .spec.clientAuthMode == "cert" }
          - { name: tls.key, source: client, key: tls.key, when: .spec.clientAuthMode == "cert" }
