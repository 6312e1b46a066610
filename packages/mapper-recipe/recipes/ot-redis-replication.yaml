apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: ot-redis-replication
spec:
  description: A replicated Redis from OpsTree's operator
  service:
    group: redis.redis.opstreelabs.in
    kind: RedisReplication
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: port, value: "6379" }
          - { name: caKey, path: .spec.TLS.ca }
          - { name: caKey, value: ca.crt }
        sources:
          - id: password
            apiVersion: v1
            kind: Secret
            name: "{.spec.kubernetesConfig.redisSecret.name}"
            when: .spec.kubernetesConfig.redisSecret.name
          - id: ca
            apiVersion: v1
            kind: Secret
            name: "{.spec.TLS.secret.secretName}"
            optional: true
        mappings:
          - { name: type, value: redis }
          - { name: provider, value: opstree }
          - { name: host, path: "{.metadata.name}-master.{.metadata.namespace}.svc" }
          - { name: port, path: .variables.port }
          - { name: password, source: password, key: "{.spec.kubernetesConfig.redisSecret.key}" }
          - { name: ssl, value: "true", when: .spec.TLS }
          - { name: ca.crt, source: ca, key: "{.variables.caKey}", optional: true }
          - { name: certificates, source: ca, key: "{.variables.caKey}", optional: true }
    - kind: GoV1Template
      spec:
        mappings:
          - name: uri
            value: redis{{ if index . "ssl" }}s{{ end }}://{{ with index . "password" }}:{{ uriescape . }}@{{ end }}{{ .host }}:{{ .port }}
