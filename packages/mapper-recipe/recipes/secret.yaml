apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: secret
spec:
  description: All entries of a Secret, such as one of Crossplane's, or of an import or another mapper
  service:
    kind: Secret
  model: true
  parameters:
    - name: type
      description: "Such as postgresql. Default: the entry type."
    - name: host
      description: "Default: the entry host, address or endpoint."
    - name: port
      description: "Default: the entry port, or else the type's standard port."
    - name: user
      description: "Default: the entry that usernameKey names."
    - name: usernameKey
      description: "Default: username, or else user."
    - name: passwordKey
      description: "Default: password, or else attribute.password."
    - name: database
      description: "Default: the entry database."
    - name: tls
      description: "disable, require, verify-ca or verify-full. Default: verify-full if there is an authority."
    - name: caSecret
      description: "The Secret with the certificate of the server's authority."
    - name: caKey
      description: Its key.
      default: ca.crt
    - name: authSource
      description: For MongoDB, the database that holds the account.
    - name: vhost
      description: For RabbitMQ, the virtual host.
    - name: saslMechanism
      description: For Kafka, PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512.
    - name: datacenter
      description: For Cassandra, the local datacenter.
    - name: bucket
      description: For S3, the bucket.
    - name: region
      description: For S3, the region.
  steps:
    - kind: JSONPath
      spec:
        sources:
          - {
              id: ca,
              apiVersion: v1,
              kind: Secret,
              name: "{.parameters.caSecret}",
              when: .parameters.caSecret,
            }
        mappings:
          - { name: type, path: .parameters.type, optional: true }
          - { name: host, path: .parameters.host, optional: true }
          - { name: port, path: .parameters.port, optional: true }
          - { name: username, key: "{.parameters.usernameKey}", when: .parameters.usernameKey }
          - { name: password, key: "{.parameters.passwordKey}", when: .parameters.passwordKey }
          - { name: database, path: .parameters.database, optional: true }
          - { name: tls-mode, path: .parameters.tls, optional: true }
          - { name: ca.crt, source: ca, key: "{.parameters.caKey}" }
          - { name: authentication-database, path: .parameters.authSource, optional: true }
          - { name: virtual-host, path: .parameters.vhost, optional: true }
          - { name: sasl-mechanism, path: .parameters.saslMechanism, optional: true }
          - { name: local-datacenter, path: .parameters.datacenter, optional: true }
          - { name: bucket, path: .parameters.bucket, optional: true }
          - { name: region, path: .parameters.region, optional: true }
    - kind: JSONPath
      spec:
        mappings:
          - { name: username, path: .parameters.user, optional: true }
