apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: clickhouse }
spec:
  description: ClickHouse from Altinity's operator
  service: { group: clickhouse.altinity.com, kind: ClickHouseInstallation }
  model: true
  testedWith: "0.27.4"
  parameters:
    - { name: user, description: "One of spec.configuration.users. Default: the only one with a password." }
    - { name: database, description: "Default: default." }
    - { name: passwordSecret, description: "A Secret with the entry password, if the spec does not show it." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          # The keys are USER/SETTING. The item is the setting that the operator takes the user's password from.
          - name: user
            choose:
              from: .spec.configuration.users
              transform: [{ before: / }]
              where: ['!.key like "clickhouse_operator/*"']
              prefer:
                - .key like "*/password" || .key like "*/k8s_secret_*password"
                - .key like "*/*password*"
                - '!.key like "default/*"'
              fallbacks: [default]
              parameter: user
              item: setting
          - { name: secret, path: .parameters.passwordSecret }
          - { name: key, value: password, when: $secret }
          - fail: the spec has only a hash of the password of {$user}; put the password in a Secret, and name that in the parameter passwordSecret
            when: $setting.key like "*password_*_hex" && !$secret
          - name: pointer
            path: $setting.value
            when: $setting.key like "*/k8s_secret_*password" && !$secret
          - { name: home, path: $pointer, transform: [{ before: / }], when: $pointer like "*/*/*" }
          - { name: secret, path: $pointer, transform: [{ after: / }, { before: / }] }
          - { name: secret, path: $pointer, transform: [{ before: / }] }
          - { name: key, path: $pointer, transform: [{ afterLast: / }] }
          - { name: plain, path: $setting.value, when: $setting.key like "*/password" }
          - { name: secret, path: $plain.valueFrom.secretKeyRef.name }
          - { name: key, path: $plain.valueFrom.secretKeyRef.key }
          - { name: text, path: $plain, unless: $secret }
          - fail: a template or a file may set the password of {$user}; put it in a Secret, and name that in the parameter passwordSecret
            when: .spec.useTemplates[0] || .spec.configuration.files.* like "*<password*"
            unless: $secret || $text
          # The operator's configuration gives this one to every other user that has none.
          - { name: text, value: default, unless: $secret || $user == "default" }
          - { name: templateName, path: .spec.defaults.templates.serviceTemplate }
          - name: template
            choose:
              from: .spec.templates.serviceTemplates
              where: [.name == $templateName]
              item: declared
          - { name: service, path: "{.status.endpoint}.", transform: [{ before: . }] }
          - name: service
            path: $declared.generateName
            transform: [{ replace: "{chi}", withPath: .metadata.name }]
          - { name: service, path: "clickhouse-{.metadata.name}" }
          - { name: ports, source: service, path: .spec.ports }
          - { name: ports, path: $declared.spec.ports }
          - name: insecure
            path: .spec.configuration.clusters[0].insecure
            transform:
              - { convert: lower }
              - { lookup: { "no": shut, "false": shut, "0": shut, "off": shut, disabled: shut } }
          - name: securePort
            path: $ports[?(@.name=="https")].port
            default: "{$ports[?(@.port==8443)].port}"
          - { name: securePort, value: "8443", when: $insecure }
          - name: native
            path: $ports[?(@.name=="secureclient")].port
            default: "9440"
            when: $securePort
          - { name: native, path: '$ports[?(@.name=="tcp")].port', default: "9000" }
          - name: advice
            value: share it with a BindingExport, and name the import's Secret in the parameter passwordSecret
            when: $home != .metadata.namespace
        sources:
          - { id: password, name: "{$secret}", namespace: "{$home}", advice: "{$advice}", when: $secret }
          - { id: service, kind: Service, name: "{$service}", optional: true }
        mappings:
          - { name: type, value: clickhouse }
          - { name: provider, value: altinity }
          - { name: host, path: "{$service}.{.metadata.namespace}.svc" }
          - { name: port, path: $securePort, default: '{$ports[?(@.name=="http")].port}', optional: true }
          - { name: native-port, path: $native }
          - { name: username, path: $user }
          - { name: password, source: password, key: "{$key}", default: "{$text}" }
          - { name: administrator, value: "true", when: $user == "default" }
          - { name: database, path: .parameters.database, default: default }
          - { name: tls-mode, value: require, when: $securePort }
