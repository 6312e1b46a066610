apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: service
spec:
  description: A Service, with a password in a Secret, as Helm's database charts leave them
  service:
    kind: Service
  model: true
  parameters:
    - name: type
      description: Such as postgresql, mysql, mongodb, redis or rabbitmq.
      required: true
    - name: host
      description: "Another name for the Service, such as one that its certificate has."
    - name: port
      description: "A port's name or number. Default: the only one, or the type's standard one."
    - name: user
      description: "Default: the entry that userKey names."
    - name: userSecret
      description: "Default: passwordSecret."
    - name: userKey
      description: "Default: username, if there is one."
    - name: passwordSecret
      description: "The Secret with the password. Default: there is no password."
    - name: passwordKey
      description: Its key.
      default: password
    - name: database
      description: "Default: none."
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
        inherit: false
        variables:
          - name: port
            when: .parameters.port
            choose: { from: .spec.ports, by: .port, where: [.name == .parameters.port] }
          - { name: port, path: .parameters.port, unless: ".spec.ports[0]" }
          - name: port
            when: .parameters.port
            choose: { from: .spec.ports, by: .port, parameter: port }
          - { name: port, path: "{.spec.ports[0].port}", unless: ".spec.ports[1]" }
          - name: port
            path: ".spec.ports[?(@.port==5432)].port"
            when: .parameters.type == "postgresql"
          - name: port
            path: ".spec.ports[?(@.port==3306)].port"
            when: .parameters.type == "mysql"
          - name: port
            path: ".spec.ports[?(@.port==3306)].port"
            when: .parameters.type == "mariadb"
          - name: port
            path: ".spec.ports[?(@.port==27017)].port"
            when: .parameters.type == "mongodb"
          - name: port
            path: ".spec.ports[?(@.port==9042)].port"
            when: .parameters.type == "cassandra"
          - name: port
            path: ".spec.ports[?(@.port==9200)].port"
            when: .parameters.type == "elasticsearch"
          - name: port
            path: ".spec.ports[?(@.port==9200)].port"
            when: .parameters.type == "opensearch"
          - name: port
            path: ".spec.ports[?(@.port==5671)].port"
            when: .parameters.type == "rabbitmq"
            unless: .parameters.tls == "disable"
          - name: port
            path: ".spec.ports[?(@.port==5672)].port"
            when: .parameters.type == "rabbitmq"
          # Behind a Service that also leads to Sentinel, port 6379 may be a replica's.
          - { name: sentinel, path: ".spec.ports[?(@.port==26379)].port" }
          - name: port
            path: ".spec.ports[?(@.port==6379)].port"
            when: .parameters.type == "redis"
            unless: .variables.sentinel
          - name: port
            path: ".spec.ports[?(@.port==6379)].port"
            when: .parameters.type == "valkey"
            unless: .variables.sentinel
          - { name: port, choose: { from: .spec.ports, by: .port, parameter: port } }
          - { name: port, fail: the Service lists no port; name one with --port or the parameter port }
          - { name: tls, path: .parameters.tls }
          - { name: portText, path: "{.variables.port}" }
          - { name: tls, value: require, when: .variables.portText == "5671" }
          - { name: host, path: .parameters.host }
          - { name: host, path: .spec.externalName }
          - { name: host, path: "{.metadata.name}.{.metadata.namespace}.svc" }
          - { name: userSecret, path: .parameters.userSecret }
          - { name: userSecret, path: .parameters.passwordSecret }
          - name: userSecret
            fail: userKey is a key of no Secret; set the parameter userSecret
            when: .parameters.userKey
        sources:
          - {
              id: user,
              apiVersion: v1,
              kind: Secret,
              name: "{.variables.userSecret}",
              when: .variables.userSecret,
            }
          - id: password
            apiVersion: v1
            kind: Secret
            name: "{.parameters.passwordSecret}"
            when: .parameters.passwordSecret
          - {
              id: ca,
              apiVersion: v1,
              kind: Secret,
              name: "{.parameters.caSecret}",
              when: .parameters.caSecret,
            }
        mappings:
          - { name: type, path: .parameters.type }
          - { name: host, path: .variables.host }
          - { name: port, path: .variables.port }
          - { name: username, source: user, key: username, optional: true }
          - { name: password, source: password, key: "{.parameters.passwordKey}" }
          - { name: database, path: .parameters.database, optional: true }
          - { name: tls-mode, path: .variables.tls, optional: true }
          - { name: ca.crt, source: ca, key: "{.parameters.caKey}" }
          - { name: authentication-database, path: .parameters.authSource, optional: true }
          - { name: virtual-host, path: .parameters.vhost, optional: true }
          - { name: sasl-mechanism, path: .parameters.saslMechanism, optional: true }
          - { name: local-datacenter, path: .parameters.datacenter, optional: true }
          - { name: bucket, path: .parameters.bucket, optional: true }
          - { name: region, path: .parameters.region, optional: true }
    - kind: JSONPath
      spec:
        variables:
          - { name: secret, path: .parameters.userSecret }
          - { name: secret, path: .parameters.passwordSecret }
        sources:
          - { id: user, apiVersion: v1, kind: Secret, name: "{.variables.secret}", when: .parameters.userKey }
        mappings:
          - { name: username, source: user, key: "{.parameters.userKey}" }
    - kind: JSONPath
      spec:
        mappings:
          - { name: username, path: .parameters.user, optional: true }
