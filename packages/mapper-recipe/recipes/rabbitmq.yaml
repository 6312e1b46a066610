apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: rabbitmq
spec:
  description: RabbitMQ from the cluster operator, as its default user
  service:
    group: rabbitmq.com
    kind: RabbitmqCluster
  parameters:
    - name: vhost
      description: "The virtual host. Default: none, which clients read as /."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - name: inVault
            fail: the default user is kept in Vault, so the operator makes no Secret; bind a User of the topology operator
            when: .spec.secretBackend.vault.defaultUserPath
          - { name: secret, path: .status.binding.name }
          - { name: secret, path: .spec.secretBackend.externalSecret.name }
          - { name: secret, path: "{.metadata.name}-default-user" }
          - { name: port, value: "5671", when: .spec.tls.secretName }
          - { name: port, value: "5672" }
          - { name: ca, path: .spec.tls.caSecretName }
          - { name: ca, path: .spec.tls.secretName }
        sources:
          - { id: user, apiVersion: v1, kind: Secret, name: "{.variables.secret}" }
          - { id: ca, apiVersion: v1, kind: Secret, name: "{.variables.ca}", optional: true }
        mappings:
          - { name: type, value: rabbitmq }
          - { name: provider, value: rabbitmq }
          - { name: host, path: "{.metadata.name}.{.metadata.namespace}.svc" }
          - { name: port, path: .variables.port }
          - { name: username, source: user, key: username }
          - { name: password, source: user, key: password }
          - { name: virtual-host, path: .parameters.vhost, optional: true }
          - { name: ca.crt, source: ca, key: ca.crt, optional: true }
          - { name: certificates, source: ca, key: ca.crt, optional: true }
    - kind: GoV1Template
      spec:
        mappings:
          - name: uri
            value: amqp{{ if eq .port "5671" }}s{{ end }}://{{ uriescape .username }}{{ with index . "password" }}:{{ uriescape . }}{{ end }}@{{ .host }}:{{ .port }}{{ with index . "virtual-host" }}/{{ uriescape . }}{{ end }}
          - { name: ssl, value: '{{ if eq .port "5671" }}true{{ end }}' }
          - name: addresses
            value: '{{ if eq .port "5671" }}amqps://{{ .host }}:{{ .port }}{{ end }}'
  omitIfEmpty: [ssl, addresses]
