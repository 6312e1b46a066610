apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: crunchy-postgres }
spec:
  description: PostgreSQL from Crunchy's PGO
  service: { group: postgres-operator.crunchydata.com, kind: PostgresCluster }
  model: true
  parameters:
    - { name: user, description: "One of spec.users. Default: the only one beside postgres." }
    - { name: database, description: "Default: the user's first." }
    - { name: pooler, description: "With true, connect through PgBouncer." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: default, path: .metadata.name, unless: ".spec.users[0]" }
          - name: user
            choose:
              from: .spec.users
              prefer: [.name != "postgres"]
              fallbacks: ["{$default}"]
              parameter: user
              item: chosen
          - { name: secret, path: "{.metadata.name}-pguser-{$user}" }
          - { name: options, path: " {$chosen.options}", transform: [{ convert: lower }] }
          - { name: first, path: "$chosen.databases[0]" }
          - { name: database, path: .parameters.database }
          - name: database
            choose: { from: $chosen.databases, prefer: [.value == $first], parameter: database }
          - { name: database, source: user, key: dbname, default: "{$default}" }
          - name: pooler
            when: .parameters.pooler
            choose: { fallbacks: ["true", "false"], parameter: pooler }
          - { name: pooled, value: pgbouncer-, when: $pooler == "true" }
          - { name: host, source: user, key: host, unless: $pooled }
          - { name: host, source: user, key: pgbouncer-host, when: $pooled }
          - name: host
            fail: there is no pooler; add spec.proxy.pgBouncer, or leave the parameter pooler out
            when: $pooled && !.spec.proxy.pgBouncer
          - { name: portKey, path: "{$pooled}port", default: port }
          - { name: own, path: .spec.proxy.pgBouncer.customTLSSecret, when: $pooled }
          - { name: own, path: .spec.customTLSSecret, unless: $pooled }
          # The cluster's own certificate does not serve its pooler, whose Secret then has the operator's authority.
          - { name: ca, path: "{.metadata.name}-pgbouncer", when: "!$own && .spec.customTLSSecret" }
          - { name: caKey, value: pgbouncer-frontend.ca-roots, when: $ca }
          - { name: ca, path: $own.name, default: "{.metadata.name}-cluster-cert" }
          - { name: caKey, path: '$own.items[?(@.path=="ca.crt")].key', default: ca.crt }
          - name: tls
            source: ca
            key: tls.crt
            transform: [{ tlsModeFor: $host }]
            default: verify-ca
            when: $own
        sources:
          - { id: user, name: "{$secret}" }
          - { id: ca, name: "{$ca}", optional: true }
        mappings:
          - { name: type, value: postgresql }
          - { name: provider, value: crunchydata }
          - { name: host, path: $host }
          - { name: port, source: user, key: "{$portKey}" }
          - { name: username, source: user, key: user }
          - { name: password, source: user, key: password }
          - name: administrator
            value: "true"
            when: $user == "postgres" || $options like "* superuser*"
          - { name: database, path: $database, default: postgres }
          - { name: ca.crt, source: ca, key: "{$caKey}", optional: true }
          - { name: tls-mode, path: $tls, default: require }
