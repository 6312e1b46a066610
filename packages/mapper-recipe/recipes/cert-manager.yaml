apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: cert-manager }
spec:
  description: A certificate from cert-manager
  service: { group: cert-manager.io, kind: Certificate }
  testedWith: "1.12"
  parameters:
    - name: keystores
      description: With true, also pass on the binary stores, which Spring Cloud Bindings cannot read, and their password.
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - name: keystores
            when: .parameters.keystores
            choose: { fallbacks: ["true", "false"], parameter: keystores }
          - { name: store, path: .spec.keystores.pkcs12, when: .spec.keystores.pkcs12.create }
          - { name: store, path: .spec.keystores.jks }
        sources:
          - { id: tls, name: "{.spec.secretName}" }
          - { id: stores, name: "{.spec.secretName}", when: $keystores == "true" }
          - id: password
            name: "{$store.passwordSecretRef.name}"
            when: $keystores == "true" && $store.passwordSecretRef.name
          - id: jks
            name: "{.spec.keystores.jks.passwordSecretRef.name}"
            when: $keystores == "true"
            optional: true
        mappings:
          - { name: type, value: mtls }
          - { name: provider, value: cert-manager }
          - { name: tls.crt, source: tls, key: tls.crt }
          - { name: tls.key, source: tls, key: tls.key, unless: .spec.isCA }
          - { name: private-key, source: tls, key: tls.key, unless: .spec.isCA }
          - { name: ca.crt, source: tls, key: ca.crt, optional: true }
          - { name: certificates, source: tls, key: ca.crt, optional: true }
          - { name: keystore.p12, source: stores, key: keystore.p12, optional: true, unless: .spec.isCA }
          - { name: keystore.jks, source: stores, key: keystore.jks, optional: true, unless: .spec.isCA }
          - { name: truststore.p12, source: stores, key: truststore.p12, optional: true }
          - { name: truststore.jks, source: stores, key: truststore.jks, optional: true }
          - name: keystore-password
            source: password
            key: "{$store.passwordSecretRef.key}"
            default: "{$store.password}"
            when: $keystores == "true"
          - name: jks-password
            source: jks
            key: "{.spec.keystores.jks.passwordSecretRef.key}"
            default: "{.spec.keystores.jks.password}"
            when: $keystores == "true" && .spec.keystores.pkcs12.create
            optional: true
  omitIfEmpty: [ca.crt, certificates]
