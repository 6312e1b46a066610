apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: artemis
spec:
  description: ActiveMQ Artemis from its operator
  service:
    group: broker.amq.io
    kind: ActiveMQArtemis
  parameters:
    - name: acceptor
      description: "One of spec.acceptors. Default: the port 61616 of all brokers."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - name: acceptor
            when: .parameters.acceptor
            choose:
              from: .spec.acceptors
              parameter: acceptor
              item: chosen
          - { name: service, path: "{.metadata.name}-{.variables.acceptor}-0-svc" }
          - { name: service, path: "{.metadata.name}-hdls-svc" }
          - { name: port, path: .variables.chosen.port }
          - { name: port, value: "61616", unless: .variables.chosen }
          - name: port
            fail: the acceptor {.variables.acceptor} has no port in the spec; give it one
          - { name: options, value: ?sslEnabled=true, when: .variables.chosen.sslEnabled }
          - name: url
            path: tcp://{.variables.service}.{.metadata.namespace}.svc:{.variables.port}
        sources:
          - { id: user, apiVersion: v1, kind: Secret, name: "{.metadata.name}-credentials-secret" }
        mappings:
          - { name: type, value: artemis }
          - { name: provider, value: artemis }
          - { name: host, path: "{.variables.service}.{.metadata.namespace}.svc" }
          - { name: port, path: .variables.port }
          - name: broker-url
            path: "{.variables.url}{.variables.options}"
            default: "{.variables.url}"
          - { name: mode, value: native }
          - { name: user, source: user, key: AMQ_USER }
          - { name: username, source: user, key: AMQ_USER }
          - { name: password, source: user, key: AMQ_PASSWORD }
