apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: cockroachdb
spec:
  description: CockroachDB from its operator, with root's certificate
  service:
    group: crdb.cockroachlabs.com
    kind: CrdbCluster
  parameters:
    - name: database
      description: "Default: defaultdb."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: secret, path: .spec.clientTLSSecret }
          - { name: secret, path: "{.metadata.name}-root" }
          - { name: sslmode, value: verify-full, when: .spec.tlsEnabled }
          - { name: sslmode, value: disable }
        sources:
          - id: client
            apiVersion: v1
            kind: Secret
            name: "{.variables.secret}"
            when: .spec.tlsEnabled
        mappings:
          - { name: type, value: postgresql }
          - { name: provider, value: cockroachdb }
          - { name: host, path: "{.metadata.name}-public.{.metadata.namespace}.svc" }
          - { name: port, path: .spec.sqlPort, default: "26257" }
          - { name: username, value: root }
          - { name: database, path: .parameters.database, default: defaultdb }
          - { name: sslmode, path: .variables.sslmode }
          - { name: ca.crt, source: client, key: ca.crt }
          - { name: tls.crt, source: client, key: tls.crt }
          - { name: tls.key, source: client, key: tls.key }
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
