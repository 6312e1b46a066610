apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: rabbitmq-user
spec:
  description: A RabbitMQ user from the topology operator
  service:
    group: rabbitmq.com
    kind: User
  parameters:
    - name: vhost
      description: "The virtual host. Default: the only one in the user's Permissions."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - name: external
            fail: the User names a connectionSecret, not a RabbitmqCluster; write a ClusterRecipe for that broker
            unless: .spec.rabbitmqClusterReference.name
          - { name: namespace, path: .spec.rabbitmqClusterReference.namespace }
          - { name: namespace, path: .metadata.namespace }
          - { name: self, path: .metadata.name }
          - { name: login, path: .status.username }
          - { name: vhost, path: .parameters.vhost }
          - name: vhost
            source: permissions
            choose:
              from: .items
              by: .spec.vhost
              where: [.spec.userReference.name == .variables.self]
              parameter: vhost
          - name: vhost
            source: permissions
            choose:
              from: .items
              by: .spec.vhost
              where: [.spec.user == .variables.login]
              parameter: vhost
        sources:
          - { id: user, apiVersion: v1, kind: Secret, name: "{.status.credentials.name}" }
          - id: cluster
            apiVersion: v1
            kind: Secret
            name: "{.spec.rabbitmqClusterReference.name}-default-user"
            when: .variables.namespace == .metadata.namespace
            optional: true
          - id: permissions
            apiVersion: rabbitmq.com/*
            kind: Permission
            selector: {}
            optional: true
        mappings:
          - { name: type, value: rabbitmq }
          - { name: provider, value: rabbitmq }
          - { name: host, path: "{.spec.rabbitmqClusterReference.name}.{.variables.namespace}.svc" }
          - { name: port, source: cluster, key: port, default: "5672" }
          - { name: username, source: user, key: username }
          - { name: password, source: user, key: password }
          - { name: virtual-host, path: .variables.vhost, optional: true }
    - kind: GoV1Template
      spec:
        mappings:
          - name: uri
            value: amqp{{ if eq .port "5671" }}s{{ end }}://{{ uriescape .username }}{{ with index . "password" }}:{{ uriescape . }}{{ end }}@{{ .host }}:{{ .port }}{{ with index . "virtual-host" }}/{{ uriescape . }}{{ end }}
          - { name: ssl, value: '{{ if eq .port "5671" }}true{{ end }}' }
          - name: addresses
            value: '{{ if eq .port "5671" }}amqps://{{ .host }}:{{ .port }}{{ end }}'
  omitIfEmpty: [ssl, addresses]
