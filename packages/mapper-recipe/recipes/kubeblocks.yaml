apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: kubeblocks }
spec:
  description: PostgreSQL, MySQL, MariaDB, Redis or MongoDB from KubeBlocks
  service: { group: apps.kubeblocks.io, kind: Cluster }
  model: true
  parameters:
    - { name: component, description: "One of spec.componentSpecs. Default: the only one beside a sentinel." }
    - { name: user, description: "A system account. Default: the add-on's main one." }
    - { name: database, description: "Default: postgres for PostgreSQL, and otherwise none." }
    - { name: type, description: "The protocol. Default: the add-on's name." }
    - { name: service, description: "The Service's name. Default: the one that the add-on makes." }
    - { name: port, description: "Default: the add-on's usual one." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - fail: shards (spec.shardings) are not supported; bind a Service of the cluster together with its account's Secret
            when: .spec.shardings[0]
            unless: .spec.componentSpecs && .parameters.service
          - name: component
            choose:
              from: .spec.componentSpecs
              prefer: ['!.name like "*sentinel" && !.componentDef like "*sentinel*"']
              parameter: component
              item: chosen
          - { name: definition, path: $chosen.componentDef, transform: [{ replace: ^ }] }
          - name: definition
            path: $component
            when: $component like "*prox*" || $component like "*sentinel"
          - { name: definition, value: mysql-orc, when: .spec.topology like "orc*" }
          - { name: definition, path: .spec.clusterDef, default: "{$component}" }
          - { name: addOn, value: twemproxy, when: $definition like "*twemproxy*" }
          - { name: addOn, value: sentinel, when: $definition like "redis-sentinel*" }
          - { name: addOn, value: orc, when: $definition like "mysql-orc*" }
          - { name: addOn, value: supabase, when: $definition like "*supabase*" }
          - { name: addOn, path: "{$definition}-", transform: [{ replace: apecloud- }, { before: "-" }] }
          - { name: type, path: .parameters.type }
          - name: type
            path: $addOn
            transform:
              - lookup:
                  vanilla: postgresql
                  supabase: postgresql
                  orc: mysql
                  proxysql: mysql
                  twemproxy: redis
                  sentinel: redis
            default: "{$addOn}"
          - { name: main, value: supabase_admin, when: $addOn == "supabase" }
          - name: main
            path: $type
            transform:
              - lookup: { postgresql: postgres, mysql: root, mariadb: root, mongodb: root, redis: default }
          - fail: the add-on {$definition} is not known; set the parameters user and port
            unless: $main || .parameters.user && .parameters.port
          - { name: user, path: .parameters.user }
          - { name: user, choose: { fallbacks: ["{$main}"], parameter: user } }
          - { name: account, path: $user, transform: [{ replace: _, with: "-" }] }
          # A proxy takes the accounts of the component behind it.
          - name: holder
            when: $addOn like "*prox*"
            choose: { from: .spec.componentSpecs, where: [.name != $component, '!.name like "*sentinel"'] }
          - { name: holder, path: $component }
          - { name: port, path: .parameters.port }
          - name: port
            path: $addOn
            transform: [{ lookup: { twemproxy: "22121", proxysql: "6033", sentinel: "26379" } }]
          - name: suffix
            path: $addOn
            transform:
              - lookup:
                  postgresql: postgresql
                  mongodb: mongodb
                  redis: redis
                  orc: server
                  proxysql: proxy-server
                  twemproxy: twemproxy
                  sentinel: redis-sentinel
          - { name: service, path: .parameters.service, default: "{.metadata.name}-{$component}-{$suffix}" }
          - { name: service, path: "{.metadata.name}-{$component}" }
          - { name: database, path: .parameters.database }
          - { name: database, value: postgres, when: $type == "postgresql" }
          - { name: ca, source: ca, key: ca.pem }
          - { name: ca, source: ca, key: ca.crt }
        sources:
          - { id: account, name: "{.metadata.name}-{$holder}-account-{$account}" }
          - { id: ca, name: "{.metadata.name}-{$component}-tls-certs", when: $chosen.tls, optional: true }
        mappings:
          - { name: type, path: $type }
          - { name: provider, value: kubeblocks }
          - { name: host, path: "{$service}.{.metadata.namespace}.svc" }
          - { name: port, path: $port, optional: true }
          - { name: username, source: account, key: username, unless: $addOn == "twemproxy" }
          - { name: user, source: account, key: username, unless: $addOn == "twemproxy" }
          - { name: password, source: account, key: password }
          - { name: administrator, value: "true", when: $user == $main || $user == "kbadmin" }
          - { name: database, path: $database, optional: true }
          - { name: authentication-database, value: admin, when: $type == "mongodb" }
          - { name: ca.crt, path: $ca, optional: true }
          - { name: tls-mode, value: verify-ca, when: $chosen.tls }
