apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: mariadb
spec:
  description: MariaDB from mariadb-operator
  service:
    group: k8s.mariadb.com
    kind: MariaDB
  parameters:
    - name: user
      description: "spec.username or root. Default: the first that exists."
    - name: database
      description: "Default: spec.database."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: user, choose: { fallbacks: ["{.spec.username}", root], parameter: user } }
          - name: secret
            path: .spec.rootPasswordSecretKeyRef.name
            when: .variables.user == "root"
          - { name: secret, path: "{.metadata.name}-root", when: .variables.user == "root" }
          - { name: secret, path: .spec.passwordSecretKeyRef.name }
          - { name: secret, path: "{.metadata.name}-password" }
          - { name: key, path: .spec.rootPasswordSecretKeyRef.key, when: .variables.user == "root" }
          - { name: key, path: .spec.passwordSecretKeyRef.key, unless: .variables.user == "root" }
          - { name: key, value: password }
          - { name: service, path: "{.metadata.name}-primary", when: .spec.replication.enabled }
          - { name: service, path: "{.metadata.name}-primary", when: .spec.galera.enabled }
          - { name: service, path: .metadata.name }
          - { name: database, path: .parameters.database }
          - { name: database, path: .spec.database }
        sources:
          - { id: user, apiVersion: v1, kind: Secret, name: "{.variables.secret}" }
          - id: ca
            apiVersion: v1
            kind: Secret
            name: "{.metadata.name}-ca-bundle"
            unless: .spec.tls.enabled == false
            optional: true
        mappings:
          - { name: type, value: mysql }
          - { name: provider, value: mariadb }
          - { name: host, path: "{.variables.service}.{.metadata.namespace}.svc" }
          - { name: port, path: .spec.port, default: "3306" }
          - { name: username, path: .variables.user }
          - { name: password, source: user, key: "{.variables.key}" }
          - { name: database, path: .variables.database, optional: true }
          - { name: ca.crt, source: ca, key: ca.crt, optional: true }
          - { name: certificates, source: ca, key: ca.crt, optional: true }
    - kind: GoV1Template
      spec:
        mappings:
          - name: uri
            value: mysql://{{ uriescape .username }}{{ with index . "password" }}:{{ uriescape . }}{{ end }}@{{ .host }}:{{ .port }}/{{ index . "database" | uriescape }}
