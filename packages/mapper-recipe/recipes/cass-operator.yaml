apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: cass-operator }
spec:
  description: Cassandra from cass-operator or K8ssandra, as its superuser
  service: { group: cassandra.datastax.com, kind: CassandraDatacenter }
  model: true
  testedWith: "1.26.0"
  parameters:
    - { name: database, description: "The keyspace. Default: none." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: cluster, path: .spec.clusterName, transform: [{ convert: serviceName }] }
          # An older datacenter keeps the name that its status records.
          - { name: recorded, path: .status.datacenterName, default: "{.metadata.name}" }
          - { name: datacenter, path: $recorded, transform: [{ convert: serviceName }] }
          - { name: secret, path: .spec.superuserSecretName, default: "{$cluster}-superuser" }
          - { name: config, path: .spec.config.cassandra-yaml }
          - fail: client_encryption_options.require_client_auth asks for a client certificate, which lies in a Java keystore; write a ClusterRecipe that gives yours
            when: $config.client_encryption_options.enabled && $config.client_encryption_options.require_client_auth
          - name: port
            path: .spec.networking.nodePort.nativeSSL
            default: "{.spec.networking.nodePort.native}"
          - name: port
            path: $config.native_transport_port_ssl
            when: $config.client_encryption_options.enabled
        sources:
          - { id: user, name: "{$secret}" }
        mappings:
          - { name: type, value: cassandra }
          - { name: provider, value: k8ssandra }
          - { name: host, path: "{$cluster}-{$datacenter}-service.{.metadata.namespace}.svc" }
          - { name: port, path: $port, default: "{$config.native_transport_port}", optional: true }
          - { name: database, path: .parameters.database, optional: true }
          - { name: local-datacenter, path: .spec.datacenterName, default: "{.metadata.name}" }
          - { name: username, source: user, key: username }
          - { name: password, source: user, key: password }
          - { name: administrator, value: "true" }
          - { name: tls-mode, value: require, when: $config.client_encryption_options.enabled }
