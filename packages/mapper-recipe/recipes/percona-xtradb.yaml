apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: percona-xtradb }
spec:
  description: MySQL from Percona's XtraDB Cluster operator
  service: { group: pxc.percona.com, kind: PerconaXtraDBCluster }
  model: true
  testedWith: "1.18.0"
  parameters:
    - { name: user, description: "One of spec.users, or root. Default: the only one, or else root." }
    - { name: database, description: "Default: the user's only one." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: user, choose: { from: .spec.users, fallbacks: [root], parameter: user, item: chosen } }
          - { name: secret, path: $chosen.passwordSecretRef.name }
          - { name: key, path: $chosen.passwordSecretRef.key, default: password, when: $secret }
          - { name: key, path: $user }
          - { name: secret, path: "{.metadata.name}-custom-user-secret", when: $chosen }
          - { name: secret, path: .spec.secretsName, default: "{.metadata.name}-secrets" }
          - { name: database, path: .parameters.database }
          - { name: database, choose: { from: $chosen.dbs, where: [.value != "*"], parameter: database } }
          - { name: proxy, value: proxysql, when: .spec.proxysql.enabled && !.spec.haproxy.enabled }
          - { name: proxy, value: pxc, when: .spec.haproxy.enabled == false }
          - { name: proxy, value: haproxy }
          - { name: short, path: "{.metadata.name}-{$proxy}.{.metadata.namespace}" }
          # ProxySQL shows the external certificate. HAProxy passes on that of the servers, which prefer the internal one.
          - { name: internal, path: .spec.sslInternalSecretName, default: "{.metadata.name}-ssl-internal" }
          - { name: ca, source: internal, path: .metadata.name, unless: $proxy == "proxysql" }
          - { name: ca, path: .spec.sslSecretName, default: "{.metadata.name}-ssl" }
          # The operator's certificate has the name without .svc, and not the one with it.
          - { name: long, source: ca, key: tls.crt, transform: [{ tlsModeFor: "{$short}.svc" }] }
          - { name: brief, source: ca, key: tls.crt, transform: [{ tlsModeFor: $short }] }
          - { name: host, path: $short, when: $long == "verify-ca" && $brief == "require" }
          - { name: host, path: "{$short}.svc" }
          - { name: tls, source: ca, key: tls.crt, transform: [{ tlsModeFor: $host }] }
        sources:
          - { id: user, name: "{$secret}" }
          - { id: internal, name: "{$internal}", optional: true }
          - { id: ca, name: "{$ca}", unless: .spec.tls.enabled == false, optional: true }
        mappings:
          - { name: type, value: mysql }
          - { name: provider, value: percona }
          - { name: host, path: $host }
          - { name: username, path: $user }
          - { name: password, source: user, key: "{$key}" }
          - name: administrator
            value: "true"
            when: '!$chosen || $chosen.grants[*] like "ALL*" && !$chosen.dbs'
          - { name: database, path: $database, optional: true }
          - { name: ca.crt, source: ca, key: ca.crt, optional: true }
          - { name: tls-mode, path: $tls, default: verify-ca, unless: .spec.tls.enabled == false }
