apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: cert-manager
spec:
  description: A certificate from cert-manager
  service:
    group: cert-manager.io
    kind: Certificate
  parameters:
    - name: keystores
      description: With "true", also pass on the binary stores, which Spring Cloud Bindings cannot read.
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        sources:
          - { id: tls, apiVersion: v1, kind: Secret, name: "{.spec.secretName}" }
        mappings:
          - { name: type, value: mtls }
          - { name: provider, value: cert-manager }
          - { name: tls.crt, source: tls, key: tls.crt }
          - { name: tls.key, source: tls, key: tls.key, unless: .spec.isCA }
          - { name: private-key, source: tls, key: tls.key, unless: .spec.isCA }
          - { name: ca.crt, source: tls, key: ca.crt, optional: true }
          - { name: certificates, source: tls, key: ca.crt, optional: true }
          - name: keystore.p12
            source: tls
            key: keystore.p12
            optional: true
            when: .parameters.keystores == "true"
            unless: .spec.isCA
          - name: keystore.jks
            source: tls
            key: keystore.jks
            optional: true
            when: .parameters.keystores == "true"
            unless: .spec.isCA
          - name: truststore.p12
            source: tls
            key: truststore.p12
            optional: true
            when: .parameters.keystores == "true"
          - name: truststore.jks
            source: tls
            key: truststore.jks
            optional: true
            when: .parameters.keystores == "true"
  omitIfEmpty: [ca.crt, certificates]
