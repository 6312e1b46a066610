apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: percona-xtradb
spec:
  description: MySQL from Percona's XtraDB Cluster operator
  service:
    group: pxc.percona.com
    kind: PerconaXtraDBCluster
  parameters:
    - name: user
      description: "One of spec.users, or root. Default: the only one, or else root."
    - name: database
      description: "Default: the user's only one."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - name: user
            choose:
              from: .spec.users
              fallbacks: [root]
              parameter: user
              item: chosen
          - { name: secret, path: .variables.chosen.passwordSecretRef.name }
          - { name: secret, path: "{.metadata.name}-custom-user-secret", when: .variables.chosen }
          - { name: secret, path: .spec.secretsName }
          - { name: secret, path: "{.metadata.name}-secrets" }
          - { name: key, path: .variables.chosen.passwordSecretRef.key }
          - { name: key, value: password, when: .variables.chosen.passwordSecretRef.name }
          - { name: key, path: .variables.user, when: .variables.chosen }
          - { name: key, value: root }
          - { name: database, path: .parameters.database }
          - name: database
            choose:
              from: .variables.chosen.dbs
              where: [.value != "*"]
              parameter: database
          - { name: service, path: "{.metadata.name}-haproxy", when: .spec.haproxy.enabled }
          - { name: service, path: "{.metadata.name}-proxysql", when: .spec.proxysql.enabled }
          - { name: service, path: "{.metadata.name}-pxc", when: .spec.haproxy.enabled == false }
          - { name: service, path: "{.metadata.name}-haproxy" }
        sources:
          - { id: user, apiVersion: v1, kind: Secret, name: "{.variables.secret}" }
        mappings:
          - { name: type, value: mysql }
          - { name: provider, value: percona }
          - { name: host, path: "{.variables.service}.{.metadata.namespace}.svc" }
          - { name: port, value: "3306" }
          - { name: username, path: .variables.user }
          - { name: password, source: user, key: "{.variables.key}" }
          - { name: database, path: .variables.database, optional: true }
    - kind: GoV1Template
      spec:
        mappings:
          - name: uri
            value: mysql://{{ uriescape .username }}{{ with index . "password" }}:{{ uriescape . }}{{ end }}@{{ .host }}:{{ .port }}/{{ index . "database" | uriescape }}
