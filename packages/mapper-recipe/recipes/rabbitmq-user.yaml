apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: rabbitmq-user }
spec:
  description: A RabbitMQ user from the topology operator
  service: { group: rabbitmq.com, kind: User }
  model: true
  testedWith: "1.17.4"
  parameters:
    - { name: vhost, description: "The virtual host. Default: the only one in the user's Permissions." }
    - { name: port, description: "5672, or 5671 for TLS. Needed for a cluster in another namespace." }
    - { name: caSecret, description: "A Secret with the authority of such a cluster, in ca.crt." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - fail: the User names a connectionSecret, not a RabbitmqCluster; bind its Secret, with the parameters type and host
            unless: .spec.rabbitmqClusterReference.name
          - { name: password, source: user, key: password }
          - name: password
            fail: the Secret {.status.credentials.name} has no password, as when only a hash was imported; put the password in spec.importCredentialsSecret
          - { name: reference, path: .spec.rabbitmqClusterReference }
          - { name: namespace, path: $reference.namespace, default: "{.metadata.namespace}" }
          - { name: host, path: "{$reference.name}.{$namespace}.svc" }
          - { name: cluster, source: cluster, path: .spec }
          - { name: ports, value: "[5672, 5671]", parse: yaml }
          - name: port
            when: .parameters.port || $namespace != .metadata.namespace
            choose:
              from: $ports
              parameter: port
              doubt: the RabbitmqCluster is in another namespace, {$namespace}, so whether it has TLS (5671) is not known
          - name: port
            value: "5671"
            when: $cluster.tls.secretName || $cluster.secretBackend.vault.tls.pkiIssuerPath
          - { name: port, source: published, key: port }
          - { name: self, path: .metadata.name }
          - { name: login, path: .status.username }
          - { name: vhost, path: .parameters.vhost }
          - name: vhost
            source: permissions
            choose:
              from: .items
              by: .spec.vhost
              where:
                - .spec.userReference.name == $self || .spec.user == $login
                - "!.spec.rabbitmqClusterReference.name != $reference.name"
              parameter: vhost
          - { name: ca, source: given, key: ca.crt }
          - { name: ca, source: tls, key: ca.crt }
          - { name: ca, source: clients, key: ca.crt }
          - { name: tls, source: tls, key: tls.crt, transform: [{ tlsModeFor: $host }] }
        sources:
          - { id: user, name: "{.status.credentials.name}" }
          - id: cluster
            apiVersion: rabbitmq.com/*
            kind: RabbitmqCluster
            name: "{$reference.name}"
            namespace: "{$namespace}"
            optional: true
          - id: published
            name: "{$reference.name}-default-user"
            namespace: "{$namespace}"
            optional: true
          - { id: permissions, apiVersion: rabbitmq.com/*, kind: Permission, selector: {}, optional: true }
          - { id: given, name: "{.parameters.caSecret}", when: .parameters.caSecret }
          - { id: tls, name: "{$cluster.tls.secretName}", optional: true }
          - { id: clients, name: "{$cluster.tls.caSecretName}", optional: true }
        mappings:
          - { name: type, value: rabbitmq }
          - { name: provider, value: rabbitmq }
          - { name: host, path: $host }
          - { name: port, path: $port, optional: true }
          - { name: username, source: user, key: username }
          - { name: password, path: $password }
          - { name: administrator, value: "true", when: '.spec.tags[*] like "administrator"' }
          - { name: virtual-host, path: $vhost, optional: true }
          - { name: ca.crt, path: $ca, when: $port == "5671", optional: true }
          - { name: tls-mode, path: $tls, default: verify-ca, when: $port == "5671" }
