apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: clickhouse
spec:
  description: ClickHouse from Altinity's operator
  service:
    group: clickhouse.altinity.com
    kind: ClickHouseInstallation
  parameters:
    - name: user
      description: "One of spec.configuration.users. Default: the only one with a readable password."
    - name: database
      description: "Default: default."
    - name: passwordSecret
      description: A Secret with the entry password, for a user of which the spec has only a hash.
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - name: user
            unless: .parameters.user
            choose:
              from: .spec.configuration.users
              transform:
                - { replace: /k8s_secret_env_password, with: /password }
                - { replace: /k8s_secret_password, with: /password }
                - { replace: /password_, with: /hash_ }
                - { before: /password }
              parameter: user
          - name: user
            unless: .parameters.user
            choose:
              from: .spec.configuration.users
              transform:
                - { replace: /k8s_secret_env_password, with: /password }
                - { replace: /k8s_secret_password, with: /password }
                - { before: /password }
              parameter: user
          - name: user
            when: .parameters.user
            choose:
              from: .spec.configuration.users
              transform:
                - { before: / }
              fallbacks: [default]
              parameter: user
          - { name: user, value: default }
          - { name: plainKey, path: "{.variables.user}/password" }
          - name: plainFound
            choose:
              from: .spec.configuration.users
              where: [.key == .variables.plainKey]
              item: plain
          - { name: pointerKey, path: "{.variables.user}/k8s_secret_password" }
          - name: pointerFound
            choose:
              from: .spec.configuration.users
              where: [.key == .variables.pointerKey]
              item: pointer
          - { name: variableKey, path: "{.variables.user}/k8s_secret_env_password" }
          - name: variableFound
            choose:
              from: .spec.configuration.users
              where: [.key == .variables.variableKey]
              item: variable
          - { name: sha256Key, path: "{.variables.user}/password_sha256_hex" }
          - name: sha256Found
            choose:
              from: .spec.configuration.users
              where: [.key == .variables.sha256Key]
              item: sha256
          - { name: sha1Key, path: "{.variables.user}/password_double_sha1_hex" }
          - name: sha1Found
            choose:
              from: .spec.configuration.users
              where: [.key == .variables.sha1Key]
              item: sha1
          - { name: hashPointerKey, path: "{.variables.user}/k8s_secret_password_sha256_hex" }
          - name: hashPointerFound
            choose:
              from: .spec.configuration.users
              where: [.key == .variables.hashPointerKey]
              item: hashPointer
          - { name: given, path: .variables.pointer.value }
          - { name: given, path: .variables.variable.value }
          - { name: rest, path: .variables.given, transform: [{ after: / }] }
          - name: local
            path: .variables.rest
            when: .variables.rest
            transform:
              - { before: / }
          - { name: reference, path: .variables.rest, when: .variables.local }
          - { name: reference, path: .variables.given }
          - { name: secret, path: .parameters.passwordSecret }
          - { name: secret, path: .variables.plain.value.valueFrom.secretKeyRef.name }
          - { name: secret, path: .variables.reference, transform: [{ before: / }] }
          - { name: key, value: password, when: .parameters.passwordSecret }
          - { name: key, path: .variables.plain.value.valueFrom.secretKeyRef.key }
          - { name: key, path: .variables.reference, transform: [{ after: / }] }
          - { name: text, path: .variables.plain.value, unless: .variables.secret }
          - { name: readable, path: .variables.secret }
          - { name: readable, path: .variables.text }
          - { name: hashed, path: .variables.sha256Found }
          - { name: hashed, path: .variables.sha1Found }
          - { name: hashed, path: .variables.hashPointerFound }
          - name: unreadable
            fail: the spec has only a hash of the password of {.variables.user}; put the password in a Secret, and name that in the parameter passwordSecret
            when: .variables.hashed
            unless: .variables.readable
          - { name: service, path: .status.endpoint, transform: [{ before: "." }] }
          - { name: service, path: .status.endpoint }
          - { name: service, path: "clickhouse-{.metadata.name}" }
        sources:
          - id: password
            apiVersion: v1
            kind: Secret
            name: "{.variables.secret}"
            when: .variables.secret
        mappings:
          - { name: type, value: clickhouse }
          - { name: provider, value: altinity }
          - { name: scheme, value: http }
          - { name: host, path: "{.variables.service}.{.metadata.namespace}.svc" }
          - { name: port, value: "8123" }
          - { name: native-port, value: "9000" }
          - { name: username, path: .variables.user }
          - name: password
            source: password
            key: "{.variables.key}"
            default: "{.variables.text}"
          - { name: database, path: .parameters.database, default: default }
    - kind: GoV1Template
      spec:
        mappings:
          - { name: uri, value: "{{ .scheme }}://{{ .host }}:{{ .port }}" }
  omit: [scheme]
