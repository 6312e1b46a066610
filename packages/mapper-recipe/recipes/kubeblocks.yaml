apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: kubeblocks
spec:
  description: PostgreSQL, MySQL, Redis or MongoDB from KubeBlocks
  service:
    group: apps.kubeblocks.io
    kind: Cluster
  parameters:
    - name: component
      description: "One of spec.componentSpecs. Default: the only one beside a sentinel."
    - name: user
      description: "A system account. Default: the add-on's main one."
    - name: database
      description: "Default: postgres for PostgreSQL, and otherwise none."
    - name: type
      description: "The protocol. Default: the add-on's name."
    - name: service
      description: "The Service's name. Default: the one that the add-on makes."
    - name: port
      description: "Default: the protocol's usual one."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - name: component
            choose:
              from: .spec.componentSpecs
              prefer: [.name != "redis-sentinel"]
              parameter: component
              item: chosen
          - { name: addOn, path: .spec.clusterDef }
          - { name: addOn, path: .variables.chosen.componentDef }
          - { name: addOn, path: .variables.component }
          - name: plain
            path: .variables.addOn
            transform:
              - { replace: apecloud- }
              - { replace: vanilla- }
              - { replace: ^ }
          - { name: type, path: .parameters.type }
          - { name: type, path: .variables.plain, transform: [{ before: "-" }] }
          - { name: type, path: .variables.plain }
          - { name: user, path: .parameters.user }
          - { name: user, value: postgres, when: .variables.type == "postgresql" }
          - { name: user, value: root, when: .variables.type == "mysql" }
          - { name: user, value: root, when: .variables.type == "mongodb" }
          - { name: user, value: default, when: .variables.type == "redis" }
          - name: user
            fail: the accounts of the add-on {.variables.addOn} are not known; set the parameters user and port
          - { name: port, path: .parameters.port }
          - { name: port, value: "5432", when: .variables.type == "postgresql" }
          - { name: port, value: "3306", when: .variables.type == "mysql" }
          - { name: port, value: "27017", when: .variables.type == "mongodb" }
          - { name: port, value: "6379", when: .variables.type == "redis" }
          - name: port
            fail: the port of the add-on {.variables.addOn} is not known; set the parameter port
          - { name: suffix, value: -postgresql, when: .variables.type == "postgresql" }
          - { name: suffix, value: -mongodb, when: .variables.type == "mongodb" }
          - { name: suffix, value: -redis, when: .variables.type == "redis" }
          - { name: service, path: .parameters.service }
          - { name: service, path: "{.metadata.name}-{.variables.component}{.variables.suffix}" }
          - { name: service, path: "{.metadata.name}-{.variables.component}" }
          - { name: database, path: .parameters.database }
          - { name: database, value: postgres, when: .variables.type == "postgresql" }
        sources:
          - id: account
            apiVersion: v1
            kind: Secret
            name: "{.metadata.name}-{.variables.component}-account-{.variables.user}"
        mappings:
          - { name: type, path: .variables.type }
          - { name: provider, value: kubeblocks }
          - { name: host, path: "{.variables.service}.{.metadata.namespace}.svc" }
          - { name: port, path: .variables.port }
          - { name: username, source: account, key: username }
          - { name: password, source: account, key: password }
          - { name: database, path: .variables.database, optional: true }
    - kind: GoV1Template
      spec:
        mappings:
          - { name: user, value: "{{ .username }}" }
          - name: uri
            value: '{{ if or (eq .type "postgresql") (eq .type "mysql") }}{{ .type }}://{{ uriescape .username }}{{ with index . "password" }}:{{ uriescape . }}{{ end }}@{{ .host }}:{{ .port }}/{{ index . "database" | uriescape }}{{ end }}'
  omitIfEmpty: [uri]
