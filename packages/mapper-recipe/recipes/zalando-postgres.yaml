apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: zalando-postgres }
spec:
  description: PostgreSQL from Zalando's operator
  service: { group: acid.zalan.do, kind: postgresql }
  model: true
  testedWith: "1.15.1"
  parameters:
    - { name: user, description: "Default: the database's owner, or the only application user." }
    - { name: database, description: "Default: the one that the user owns, or the only one." }
    - name: secretNameTemplate
      description: The operator's secret_name_template.
      default: "{username}.{cluster}.credentials.{tprkind}.{tprgroup}"
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: prepared, path: .spec.preparedDatabases, field: "{.parameters.database}" }
          - { name: user, path: .parameters.user, when: .spec.preparedDatabases }
          - name: user
            choose:
              from: .spec.databases
              where: [.key == .parameters.database]
              by: .value
              parameter: user
          - name: user
            unless: $prepared..defaultUsers
            choose:
              from: .spec.users
              where:
                - .key != "admin" && .key != "cron_admin"
                - '!.value[*] like "superuser" && !.value[*] like "SUPERUSER"'
                - '!.value[*] like "nologin" && !.value[*] like "NOLOGIN"'
              parameter: user
          - name: user
            choose:
              from: .spec.preparedDatabases
              where: [.value.defaultUsers, "!.parameters.database || .key == .parameters.database"]
              by: "{.key}_owner_user"
              parameter: user
          - name: user
            choose:
              from: .spec.preparedDatabases
              inner: .value.schemas
              where: [.value.defaultUsers, "!.parameters.database || .parent.key == .parameters.database"]
              by: "{.parent.key}_{.key}_owner_user"
              parameter: user
              item: schema
          - name: user
            unless: .parameters.database && .spec.preparedDatabases
            choose:
              from: .spec.users
              where: ['!.value[*] like "nologin" && !.value[*] like "NOLOGIN"']
              fallbacks: [postgres]
              parameter: user
          - name: user
            fail: the database {.parameters.database} has no user of its own; set its defaultUsers, or the parameter user
          - { name: flags, path: .spec.users, field: "{$user}", transform: [{ convert: lower }] }
          - name: stem
            path: $user
            transform:
              - { replace: _reader_user, with: _owner_user }
              - { replace: _writer_user, with: _owner_user }
              - { before: _owner_user }
          - { name: database, path: .parameters.database }
          - name: database
            unless: $stem && .spec.preparedDatabases
            choose: { from: .spec.databases, prefer: [.value == $user], parameter: database }
          - name: database
            choose:
              from: .spec.preparedDatabases
              prefer: [.key == $stem || .key == $schema.parent.key]
              fallbacks: [postgres]
              parameter: database
              item: origin
          - { name: prefix, path: $user, transform: [{ replace: _, with: "-" }] }
          - name: secret
            path: .parameters.secretNameTemplate
            transform:
              - { replace: "{username}", withPath: $prefix }
              - { replace: "{cluster}", withPath: .metadata.name }
              - { replace: "{tprkind}", with: postgresql }
              - { replace: "{tprgroup}", with: acid.zalan.do }
          # The operator puts a Secret elsewhere only if it is configured to, so one that is here counts.
          - { name: home, source: local, path: .metadata.namespace }
          - { name: home, path: $user, transform: [{ before: . }] }
          - { name: home, path: $prepared.secretNamespace, default: "{$origin.value.secretNamespace}" }
          - { name: host, path: "{.metadata.name}.{.metadata.namespace}.svc" }
          - name: ca
            path: .spec.tls.caSecretName
            when: .spec.tls.caFile
            unless: .spec.tls.caFile like "/tls/*"
          - { name: ca, path: .spec.tls.secretName }
          - name: caKey
            path: .spec.tls.caFile
            transform: [{ afterLast: / }]
            default: "{.spec.tls.caFile}"
          - { name: caKey, value: ca.crt }
          - { name: tls, source: server, key: tls.crt, transform: [{ tlsModeFor: $host }] }
          - name: advice
            path: the operator skips {$user}, one of its protected_role_names; give the user another name
            when: $user == "admin" || $user == "cron_admin"
          - name: advice
            value: wait for the operator or, if it has another secret_name_template, set the parameter secretNameTemplate
            unless: $home
          - name: advice
            path: bind it there, with svcbind bind secret/{$secret} WORKLOAD -n {$home} --type postgresql --param host={$host}
        sources:
          - { id: local, name: "{$secret}", optional: true }
          - { id: user, name: "{$secret}", namespace: "{$home}", advice: "{$advice}" }
          - { id: ca, name: "{$ca}", optional: true }
          - { id: server, name: "{.spec.tls.secretName}", optional: true }
        mappings:
          - { name: type, value: postgresql }
          - { name: provider, value: zalando }
          - { name: host, path: $host }
          - { name: username, source: user, key: username }
          - { name: password, source: user, key: password }
          - name: administrator
            value: "true"
            when: $user == "postgres" || $flags like "*?superuser?*" && !$flags like "*nosuperuser*"
          - { name: database, path: $database }
          - { name: ca.crt, source: ca, key: "{$caKey}", optional: true }
          - { name: tls-mode, path: $tls, default: verify-ca }
