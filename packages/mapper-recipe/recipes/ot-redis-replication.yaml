apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: ot-redis-replication }
spec:
  description: A replicated Redis from OpsTree's operator
  service: { group: redis.redis.opstreelabs.in, kind: RedisReplication }
  model: true
  parameters:
    - { name: user, description: "A user of spec.acl. Default: none." }
    - { name: passwordSecret, description: "A Secret with the entry password, for a user of spec.acl." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: env, path: '.spec.env[?(@.name=="REDIS_PASSWORD")]' }
          - name: ref
            path: .spec.kubernetesConfig.redisSecret
            when: .spec.kubernetesConfig.redisSecret.name
          - { name: ref, path: $env.valueFrom.secretKeyRef }
          - { name: configMap, path: .spec.redisConfig.additionalRedisConfig }
          - { name: config, source: config, key: redis-additional.conf, parse: conf }
          - { name: dynamic, path: '{range .spec.redisConfig.dynamicConfig[*]}{@}{"\n"}{end}', parse: conf }
          - { name: password, source: given, key: password }
          - name: password
            fail: the password of {.parameters.user} is not known; set the parameter passwordSecret
            when: .parameters.user
          - { name: password, path: $dynamic.requirepass, default: "{$config.requirepass}" }
          - { name: password, source: password, key: "{$ref.key}", transform: [{ convert: trim }] }
          - { name: password, path: $env.value, unless: $ref }
          - name: password
            fail: the password is in spec.acl or spec.env, where it cannot be read; put it in a Secret, and name that in the parameter passwordSecret
            when: .spec.acl || $env.valueFrom
            unless: $ref
          - { name: host, path: "{.metadata.name}-master.{.metadata.namespace}.svc" }
          - { name: caKey, path: .spec.TLS.ca, default: ca.crt }
          - { name: tls, source: tls, key: tls.crt, transform: [{ tlsModeFor: $host }] }
        sources:
          - { id: password, name: "{$ref.name}", when: $ref }
          - { id: given, name: "{.parameters.passwordSecret}", when: .parameters.passwordSecret }
          - { id: config, kind: ConfigMap, name: "{$configMap}", when: $configMap }
          - { id: tls, name: "{.spec.TLS.secret.secretName}", optional: true }
        mappings:
          - { name: type, value: redis }
          - { name: provider, value: opstree }
          - { name: host, path: $host }
          - { name: username, path: .parameters.user, optional: true }
          - { name: password, path: $password, when: $password || $ref || .parameters.passwordSecret }
          - { name: ca.crt, source: tls, key: "{$caKey}", optional: true }
          - { name: tls-mode, path: $tls, default: verify-ca, when: .spec.TLS }
