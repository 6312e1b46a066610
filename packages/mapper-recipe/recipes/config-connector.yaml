apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: config-connector }
spec:
  description: A Cloud SQL user, through Config Connector
  service: { group: sql.cnrm.cloud.google.com, kind: SQLUser }
  model: true
  parameters:
    - { name: database, description: "Default: postgres for PostgreSQL, and otherwise none." }
    - { name: clientSecret, description: "A Secret with tls.crt and tls.key, if the instance asks for them." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - fail: a user of the type {.spec.type} has no password, and logs in through the Cloud SQL Auth Proxy; bind a BUILT_IN user
            when: .spec.type like "CLOUD_IAM_*"
          - { fail: "the user's password is not known; set spec.password", unless: .spec.password }
          - fail: spec.instanceRef names no SQLInstance; set spec.instanceRef.name
            unless: .spec.instanceRef.name
          - { name: network, source: instance, path: .spec.settings.ipConfiguration }
          - fail: the instance demands a client certificate; put that of a SQLSSLCert in a Secret, and name it in the parameter clientSecret
            when: $network.sslMode like "TRUSTED_CLIENT_*" || $network.requireSsl && !$network.sslMode
            unless: .parameters.clientSecret
          - name: engine
            source: instance
            path: .spec.databaseVersion
            transform: [{ before: _ }, { convert: lower }]
          - { name: host, source: instance, path: .status.privateIpAddress }
          - { name: host, source: instance, path: .status.publicIpAddress }
          - { name: host, source: instance, path: .status.dnsName }
          - { name: database, path: .parameters.database }
          - { name: database, value: postgres, when: $engine == "postgres" }
        sources:
          - id: instance
            apiVersion: sql.cnrm.cloud.google.com/*
            kind: SQLInstance
            name: "{.spec.instanceRef.name}"
            namespace: "{.spec.instanceRef.namespace}"
            advice: keep the SQLUser in the namespace of its SQLInstance, and share it from there with a BindingExport
          - id: password
            name: "{.spec.password.valueFrom.secretKeyRef.name}"
            when: .spec.password.valueFrom.secretKeyRef
          - { id: client, name: "{.parameters.clientSecret}", when: .parameters.clientSecret }
        mappings:
          - { name: type, path: $engine, default: mysql }
          - { name: provider, value: google }
          - { name: host, path: $host }
          - { name: username, path: .spec.resourceID, default: "{.metadata.name}" }
          - { name: user, path: .spec.resourceID, default: "{.metadata.name}" }
          - name: password
            source: password
            key: "{.spec.password.valueFrom.secretKeyRef.key}"
            default: "{.spec.password.value}"
          - { name: database, path: $database, optional: true }
          - { name: ca.crt, source: instance, path: .status.serverCaCert.cert, optional: true }
          - { name: tls-mode, value: verify-ca }
          - { name: tls.crt, source: client, key: tls.crt }
          - { name: tls.key, source: client, key: tls.key }
