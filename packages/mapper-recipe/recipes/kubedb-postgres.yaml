apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: kubedb-postgres
spec:
  description: PostgreSQL from KubeDB, as its superuser
  service:
    group: kubedb.com
    kind: Postgres
  parameters:
    - name: database
      description: "Default: postgres."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: secret, path: .spec.authSecret.name }
          - { name: secret, path: "{.metadata.name}-auth" }
        sources:
          - { id: user, apiVersion: v1, kind: Secret, name: "{.variables.secret}" }
          - id: ca
            apiVersion: v1
            kind: Secret
            name: "{.metadata.name}-client-cert"
            when: .spec.tls
            optional: true
        mappings:
          - { name: type, value: postgresql }
          - { name: provider, value: kubedb }
          - { name: host, path: "{.metadata.name}.{.metadata.namespace}.svc" }
          - { name: port, value: "5432" }
          - { name: username, source: user, key: username }
          - { name: password, source: user, key: password }
          - { name: database, path: .parameters.database, default: postgres }
          - { name: ca.crt, source: ca, key: ca.crt, optional: true }
          - { name: sslmode, path: .spec.sslMode, optional: true }
    - kind: GoV1Template
      spec:
        mappings:
          - { name: user, value: "{{ .username }}" }
          - name: uri
            value: postgresql://{{ uriescape .username }}{{ with index . "password" }}:{{ uriescape . }}{{ end }}@{{ .host }}:{{ .port }}/{{ index . "database" | uriescape }}
          - { name: root.crt, value: '{{ index . "ca.crt" }}' }
          - { name: certificates, value: '{{ index . "ca.crt" }}' }
          - { name: sslrootcert, value: '{{ if index . "ca.crt" }}root.crt{{ end }}' }
  omitIfEmpty: [root.crt, certificates, sslrootcert]
