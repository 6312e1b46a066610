apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: dragonfly }
spec:
  description: Dragonfly from its operator
  service: { group: dragonflydb.io, kind: Dragonfly }
  model: true
  parameters:
    - { name: user, description: "A user of spec.aclFromSecret. Default: none." }
    - { name: passwordSecret, description: "A Secret with the entry password, if the spec does not show it." }
    - { name: clientSecret, description: "A Secret with tls.crt and tls.key, if the server asks for them." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - fail: spec.authentication.clientCaCertSecret asks for a client certificate; name its Secret in the parameter clientSecret
            when: .spec.authentication.clientCaCertSecret && !.parameters.clientSecret
          - { name: flags, path: .spec.args, parse: flags }
          - name: expanded
            path: $flags.requirepass
            transform: [{ after: $( }, { before: ) }]
            when: $flags.requirepass like "$(*)"
          - { name: wanted, path: $expanded, default: DFLY_requirepass }
          - name: found
            choose:
              from: .spec.env
              where: [.name == $wanted || .name == "DFLY_PASSWORD"]
              prefer: [.name == $wanted]
              item: env
          - { name: ref, path: .spec.authentication.passwordFromSecret, when: $wanted == "DFLY_requirepass" }
          - { name: ref, path: $env.valueFrom.secretKeyRef }
          - { name: password, source: given, key: password }
          - name: password
            fail: the password of {.parameters.user} is not known; set the parameter passwordSecret
            when: .parameters.user
          - { name: password, path: $flags.requirepass, unless: $flags.requirepass like "*$(*" }
          - { name: password, source: password, key: "{$ref.key}" }
          - { name: password, path: $env.value, unless: $ref || $env.value like "*$(*" }
          - name: password
            fail: the password is set in a way that cannot be read (an ACL, a flag file or a computed value); put it in a Secret, and name that in the parameter passwordSecret
            when: .spec.aclFromSecret || $flags['aclfile','flagfile','requirepass'] || $env['value','valueFrom']
            unless: $ref
          - { name: service, path: .spec.serviceSpec.name, default: "{.metadata.name}" }
          - { name: host, path: "{$service}.{.metadata.namespace}.svc" }
          - { name: tls, source: tls, key: tls.crt, transform: [{ tlsModeFor: $host }] }
        sources:
          - { id: password, name: "{$ref.name}", when: $ref }
          - { id: given, name: "{.parameters.passwordSecret}", when: .parameters.passwordSecret }
          - { id: tls, name: "{.spec.tlsSecretRef.name}", optional: true }
          - { id: client, name: "{.parameters.clientSecret}", when: .parameters.clientSecret }
        mappings:
          - { name: type, value: redis }
          - { name: provider, value: dragonfly }
          - { name: host, path: $host }
          - { name: username, path: .parameters.user, optional: true }
          - { name: password, path: $password, when: $password || $ref || .parameters.passwordSecret }
          - { name: ca.crt, source: tls, key: ca.crt, optional: true }
          - name: tls-mode
            path: $tls
            default: verify-ca
            when: .spec.tlsSecretRef.name || $flags.tls == "true"
          - { name: tls.crt, source: client, key: tls.crt }
          - { name: tls.key, source: client, key: tls.key }
