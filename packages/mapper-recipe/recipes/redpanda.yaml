apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: redpanda }
spec:
  description: A Kafka user from Redpanda's operator
  service: { group: cluster.redpanda.com, kind: User }
  model: true
  parameters:
    - { name: clientSecret, description: "A Secret with tls.crt and tls.key, if the listener asks for them." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: reference, path: .spec.cluster.clusterRef }
          - fail: the User's spec.cluster names no Redpanda; bind the password's Secret, with the parameters type and host
            when: '!$reference.name || $reference.kind != "Redpanda"'
          - fail: the Redpanda is in another namespace, {$reference.namespace}; keep the User there, and share it with a BindingExport
            when: $reference.namespace like "?*" && $reference.namespace != .metadata.namespace
          - fail: the User has no spec.authentication, so it has no password; give it one
            unless: .spec.authentication.password
          - { name: values, source: cluster, path: .spec.clusterSpec }
          - { name: listener, path: $values.listeners.kafka }
          - { name: fullName, path: $values.fullnameOverride, default: "{$reference.name}" }
          - { name: service, path: $values.service.name, default: "{$fullName}" }
          - { name: host, path: "{$service}.{.metadata.namespace}.svc" }
          - { name: enabled, path: $listener.tls.enabled }
          - { name: enabled, path: $values.tls.enabled }
          - { name: isTls, value: "true", unless: $enabled == false }
          - fail: the listener has requireClientAuth; name a client certificate's Secret in the parameter clientSecret
            when: $isTls && $listener.tls.requireClientAuth && !.parameters.clientSecret
          - { name: certName, path: $listener.tls.cert, default: default }
          - { name: cert, path: $values.tls.certs, field: "{$certName}" }
          - { name: own, path: $cert.secretRef.name }
          - { name: own, path: "{$fullName}-{$certName}-cert", when: $cert.issuerRef }
          - { name: ca, path: $own, default: "{$fullName}-{$certName}-root-certificate" }
          - name: tls
            source: ca
            key: tls.crt
            transform: [{ tlsModeFor: $host }]
            default: verify-ca
            when: $own
          - { name: found, source: cluster, path: .kind }
          - { name: found, source: ca, path: .kind }
          - name: found
            fail: the Redpanda {$reference.name} does not exist; create it, or correct spec.cluster.clusterRef
          - { name: key, path: .spec.authentication.password.valueFrom.secretKeyRef.key, default: password }
        sources:
          - id: cluster
            apiVersion: cluster.redpanda.com/*
            kind: Redpanda
            name: "{$reference.name}"
            optional: true
          - id: password
            name: "{.spec.authentication.password.valueFrom.secretKeyRef.name}"
            when: .spec.authentication.password.valueFrom.secretKeyRef
          - { id: ca, name: "{$ca}", when: $isTls, optional: true }
          - { id: client, name: "{.parameters.clientSecret}", when: .parameters.clientSecret }
        mappings:
          - { name: type, value: kafka }
          - { name: provider, value: redpanda }
          - { name: host, path: $host }
          - { name: port, path: $listener.port, default: "9093" }
          - { name: sasl-mechanism, path: .spec.authentication.type, default: SCRAM-SHA-512 }
          - { name: username, path: .metadata.name }
          - name: password
            source: password
            key: "{$key}"
            default: "{.spec.authentication.password.value}"
          - { name: ca.crt, source: ca, key: ca.crt, optional: true }
          - { name: tls-mode, path: $tls, default: require, when: $isTls }
          - { name: tls.crt, source: client, key: tls.crt }
          - { name: tls.key, source: client, key: tls.key }
