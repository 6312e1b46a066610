apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: oracle-mysql
spec:
  description: MySQL from Oracle's operator, as its root user
  service:
    group: mysql.oracle.com
    kind: InnoDBCluster
  parameters:
    - name: database
      description: "Default: none."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        sources:
          - { id: root, apiVersion: v1, kind: Secret, name: "{.spec.secretName}" }
        mappings:
          - { name: type, value: mysql }
          - { name: provider, value: oracle }
          - { name: host, path: "{.metadata.name}.{.metadata.namespace}.svc" }
          - { name: port, value: "3306" }
          - { name: username, source: root, key: rootUser, default: root }
          - { name: password, source: root, key: rootPassword }
          - { name: database, path: .parameters.database, optional: true }
    - kind: GoV1Template
      spec:
        mappings:
          - name: uri
            value: mysql://{{ uriescape .username }}{{ with index . "password" }}:{{ uriescape . }}{{ end }}@{{ .host }}:{{ .port }}/{{ index . "database" | uriescape }}
