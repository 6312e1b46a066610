apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: rabbitmq }
spec:
  description: RabbitMQ from the cluster operator, as its default user
  service: { group: rabbitmq.com, kind: RabbitmqCluster }
  model: true
  testedWith: "2.16.0"
  parameters:
    - name: vhost
      description: "The virtual host. Default: default_vhost, or none, which clients read as /."
    - { name: clientSecret, description: "A Secret with tls.crt and tls.key, if the broker asks for them." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - fail: the default user is kept in Vault, so the operator makes no Secret; bind a User of the topology operator
            when: .spec.secretBackend.vault.defaultUserPath
          - { name: config, path: .spec.rabbitmq.additionalConfig, parse: ini }
          - fail: ssl_options.fail_if_no_peer_cert asks for a client certificate; name its Secret in the parameter clientSecret
            when: $config.ssl_options\.fail_if_no_peer_cert == true && !.parameters.clientSecret
          - { name: secret, path: .status.binding.name, default: "{.spec.secretBackend.externalSecret.name}" }
          - { name: secret, path: "{.metadata.name}-default-user" }
          - { name: host, path: "{.metadata.name}.{.metadata.namespace}.svc" }
          - name: scheme
            value: amqps
            when: .spec.tls.secretName || .spec.secretBackend.vault.tls.pkiIssuerPath
          - { name: scheme, value: amqp }
          - name: port
            choose: { from: .spec.override.service.spec.ports, by: .port, where: [.name == $scheme] }
          # caSecretName is what the broker checks clients against, which need not be its own authority.
          - { name: ca, source: tls, key: ca.crt }
          - { name: ca, source: clients, key: ca.crt }
          - { name: tls, source: tls, key: tls.crt, transform: [{ tlsModeFor: $host }] }
        sources:
          - { id: user, name: "{$secret}" }
          - { id: tls, name: "{.spec.tls.secretName}", optional: true }
          - { id: clients, name: "{.spec.tls.caSecretName}", when: .spec.tls.secretName, optional: true }
          - { id: client, name: "{.parameters.clientSecret}", when: .parameters.clientSecret }
        mappings:
          - { name: type, value: rabbitmq }
          - { name: provider, value: rabbitmq }
          - { name: host, path: $host }
          - { name: port, path: $port, optional: true }
          - { name: username, source: user, key: username }
          - { name: password, source: user, key: password }
          - { name: administrator, value: "true" }
          - name: virtual-host
            path: .parameters.vhost
            default: "{$config.default_vhost}"
            optional: true
          - { name: ca.crt, path: $ca, optional: true }
          - { name: tls-mode, path: $tls, default: verify-ca, when: $scheme == "amqps" }
          - { name: tls.crt, source: client, key: tls.crt }
          - { name: tls.key, source: client, key: tls.key }
