apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: infinispan }
spec:
  description: Infinispan from its operator
  service: { group: infinispan.org, kind: Infinispan }
  model: true
  parameters:
    - { name: user, description: "A user in identities.yaml. Default: the only one, or developer." }
    - { name: clientSecret, description: "A Secret with tls.crt and tls.key, if the server asks for them." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - name: secret
            path: .spec.security.endpointSecretName
            default: "{.metadata.name}-generated-secret"
          - { name: identities, source: users, key: identities.yaml, parse: yaml }
          - name: user
            choose:
              from: $identities.credentials
              by: .username
              prefer: [.username == "developer"]
              parameter: user
              item: chosen
          - name: encryption
            path: .spec.security.endpointEncryption
            unless: .spec.security.endpointEncryption.type == "None"
          - fail: spec.security.endpointEncryption.clientCert asks for a client certificate; name its Secret in the parameter clientSecret
            when: $encryption.clientCert != "None" && !.parameters.clientSecret
          - { name: host, path: "{.metadata.name}.{.metadata.namespace}.svc" }
          - { name: ca, source: tls, key: ca.crt }
          - { name: ca, source: openshift, key: service-ca.crt }
          - { name: tls, source: tls, key: tls.crt, transform: [{ tlsModeFor: $host }] }
        sources:
          - { id: users, name: "{$secret}", unless: .spec.security.endpointAuthentication == false }
          - { id: tls, name: "{$encryption.certSecretName}", optional: true }
          - id: openshift
            kind: ConfigMap
            name: openshift-service-ca.crt
            when: $encryption.type like "?ervice"
            optional: true
          - { id: client, name: "{.parameters.clientSecret}", when: .parameters.clientSecret }
        mappings:
          - { name: type, value: infinispan }
          - { name: provider, value: infinispan }
          - { name: host, path: $host }
          - { name: username, path: $user, unless: .spec.security.endpointAuthentication == false }
          - { name: password, path: $chosen.password, when: $user }
          - { name: administrator, value: "true", when: '$chosen.roles[*] like "admin"' }
          - { name: ca.crt, path: $ca, optional: true }
          - { name: tls-mode, path: $tls, default: verify-ca, when: $encryption }
          - { name: tls.crt, source: client, key: tls.crt }
          - { name: tls.key, source: client, key: tls.key }
