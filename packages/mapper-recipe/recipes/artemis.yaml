apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: artemis }
spec:
  description: ActiveMQ Artemis from its operator, as its administrator
  service: { group: broker.amq.io, kind: ActiveMQArtemis }
  model: true
  parameters:
    - { name: acceptor, description: "One of spec.acceptors. Default: the port 61616 of all brokers." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - name: acceptor
            when: .parameters.acceptor
            choose: { from: .spec.acceptors, parameter: acceptor, item: chosen }
          - { name: chosen, path: ".spec.acceptors[?(@.port==61616)]" }
          - fail: the acceptor {$acceptor} has no port in the spec; give it one
            when: $chosen && !$chosen.port
          - fail: the acceptor {$chosen.name} has needClientAuth, and no client certificate is published; name another in the parameter acceptor
            when: $chosen.sslEnabled && $chosen.needClientAuth
          - name: service
            path: "{.metadata.name}-{$acceptor}-0-svc"
            default: "{.metadata.name}-hdls-svc"
          - { name: host, path: "{$service}.{.metadata.namespace}.svc" }
          - { name: secret, path: $chosen.sslSecret, default: "{.metadata.name}-{$chosen.name}-secret" }
          - { name: tls, source: tls, key: tls.crt, transform: [{ tlsModeFor: $host }] }
        sources:
          - { id: user, name: "{.metadata.name}-credentials-secret" }
          - { id: tls, name: "{$secret}", when: $chosen.sslEnabled, optional: true }
        mappings:
          - { name: type, value: artemis }
          - { name: provider, value: artemis }
          - { name: host, path: $host }
          - { name: port, path: $chosen.port, optional: true }
          - { name: username, source: user, key: AMQ_USER }
          - { name: password, source: user, key: AMQ_PASSWORD }
          - { name: administrator, value: "true" }
          - { name: ca.crt, source: tls, key: ca.crt, optional: true }
          - { name: tls-mode, path: $tls, default: verify-ca, when: $chosen.sslEnabled }
