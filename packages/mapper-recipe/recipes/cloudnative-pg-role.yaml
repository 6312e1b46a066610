apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: cloudnative-pg-role }
spec:
  description: A PostgreSQL role from CloudNativePG
  service: { group: postgresql.cnpg.io, kind: DatabaseRole }
  model: true
  parameters:
    - { name: database, description: "Default: the cluster's application database." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { fail: "the role may not log in; set spec.login to true", unless: .spec.login }
          - fail: the role has no password; name a Secret in spec.passwordSecret
            unless: .spec.passwordSecret.name
          - { name: password, source: user, key: password, transform: [{ convert: trim }] }
          - fail: the Secret {.spec.passwordSecret.name} holds only a hash, with which nobody can log in; put the password itself there
            when: $password like "SCRAM-SHA-256$*:*$*" || $password like "md5????????????????????????????????"
          - { name: database, path: .parameters.database }
          - { name: database, source: cluster, path: .spec.bootstrap.*.database, default: app }
          - { name: host, path: "{.spec.cluster.name}-rw.{.metadata.namespace}.svc" }
          - name: ca
            source: cluster
            path: .spec.certificates.serverCASecret
            default: "{.spec.cluster.name}-ca"
          - { name: own, source: cluster, path: .spec.certificates.serverTLSSecret }
          - { name: tls, source: server, key: tls.crt, transform: [{ tlsModeFor: $host }] }
        sources:
          - { id: cluster, apiVersion: postgresql.cnpg.io/*, kind: Cluster, name: "{.spec.cluster.name}" }
          - { id: user, name: "{.spec.passwordSecret.name}" }
          - { id: ca, name: "{$ca}" }
          - { id: server, name: "{$own}", optional: true }
        mappings:
          - { name: type, value: postgresql }
          - { name: provider, value: cloudnative-pg }
          - { name: host, path: $host }
          - { name: username, path: .spec.name }
          - { name: password, path: $password }
          - { name: administrator, value: "true", when: .spec.superuser }
          - { name: database, path: $database }
          - { name: ca.crt, source: ca, key: ca.crt }
          - { name: tls-mode, path: $tls, default: verify-ca, when: $own }
