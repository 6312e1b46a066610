apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: redis-enterprise }
spec:
  description: A database from Redis Enterprise
  service: { group: app.redislabs.com, kind: RedisEnterpriseDatabase }
  model: true
  parameters:
    - { name: clientSecret, description: "A Secret with tls.crt and tls.key, if the database asks for them." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - fail: only the default user of a Redis database has a published password; set spec.defaultUser to true, or bind a Secret of your own
            when: .spec.defaultUser == false || .spec.type == "memcached"
          - fail: spec.clientAuthenticationCertificates asks for a client certificate; name its Secret in the parameter clientSecret
            when: .spec.tlsMode == "enabled" && .spec.clientAuthenticationCertificates[0]
            unless: .parameters.clientSecret
          - { name: secret, path: .spec.databaseSecretName, default: "redb-{.metadata.name}" }
          - name: clusterName
            path: .spec.redisEnterpriseCluster.name
            default: "{.status.redisEnterpriseCluster}"
          - { name: cluster, source: cluster, path: .spec }
          - { name: databasePort, source: database, key: port }
          - { name: services, source: database, key: service_names }
          - { name: service, path: "{$services},", transform: [{ before: "," }, { convert: trim }] }
          - name: service
            path: redis-{$databasePort}
            when: $cluster.servicesRiggerSpec.serviceNaming == "redis-port"
          - { name: service, path: .metadata.name }
          - { name: port, path: .spec.databaseServicePort }
          - name: port
            value: "6379"
            when: $cluster.servicesRiggerSpec.databaseServicePortPolicy == "RedisDefaultPort"
          - { name: ca, source: proxy, key: ca.crt }
          - { name: ca, source: proxy, key: certificate }
          - { name: ca, source: proxy, key: cert }
          - { name: ca, source: proxy, key: tls.crt }
        sources:
          - { id: database, name: "{$secret}" }
          - id: cluster
            apiVersion: app.redislabs.com/v1
            kind: RedisEnterpriseCluster
            name: "{$clusterName}"
            optional: true
          - id: proxy
            name: "{$cluster.certificates.proxyCertificateSecretName}"
            when: .spec.tlsMode == "enabled"
            optional: true
          - { id: client, name: "{.parameters.clientSecret}", when: .parameters.clientSecret }
        mappings:
          - { name: type, value: redis }
          - { name: provider, value: redis-enterprise }
          - { name: host, path: "{$service}.{.metadata.namespace}.svc" }
          - { name: port, path: $port, default: "{$databasePort}" }
          - { name: password, source: database, key: password }
          - { name: ca.crt, path: $ca, optional: true }
          - { name: tls-mode, value: verify-ca, when: .spec.tlsMode == "enabled" }
          - { name: tls.crt, source: client, key: tls.crt }
          - { name: tls.key, source: client, key: tls.key }
  omitIfEmpty: [password]
