apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: cockroachdb }
spec:
  description: CockroachDB from its operator, with root's certificate
  service: { group: crdb.cockroachlabs.com, kind: CrdbCluster }
  model: true
  parameters:
    - { name: database, description: "Default: defaultdb." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: short, path: "{.metadata.name}-public.{.metadata.namespace}" }
          - { name: client, path: .spec.clientTLSSecret, default: "{.metadata.name}-root" }
          - { name: node, path: .spec.nodeTLSSecret, default: "{.metadata.name}-node" }
          - { name: tls, value: disable, unless: .spec.tlsEnabled }
          # The operator's certificate has the name without .svc, and not the one with it.
          - { name: long, source: node, key: tls.crt, transform: [{ tlsModeFor: "{$short}.svc" }] }
          - { name: brief, source: node, key: tls.crt, transform: [{ tlsModeFor: $short }] }
          - { name: host, path: $short, when: $long == "verify-ca" && $brief == "require" }
          - { name: host, path: "{$short}.svc" }
          - { name: tls, source: node, key: tls.crt, transform: [{ tlsModeFor: $host }] }
        sources:
          - { id: client, name: "{$client}", when: .spec.tlsEnabled }
          - { id: node, name: "{$node}", when: .spec.tlsEnabled, optional: true }
        mappings:
          - { name: type, value: postgresql }
          - { name: provider, value: cockroachdb }
          - { name: host, path: $host }
          - { name: port, path: .spec.sqlPort, default: "26257" }
          - { name: username, value: root }
          - { name: administrator, value: "true" }
          - { name: database, path: .parameters.database, default: defaultdb }
          - { name: tls-mode, path: $tls, default: require }
          - { name: ca.crt, source: client, key: ca.crt }
          - { name: tls.crt, source: client, key: tls.crt }
          - { name: tls.key, source: client, key: tls.key }
