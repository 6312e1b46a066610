apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: movetokube }
spec:
  description: A PostgreSQL user from movetokube's operator
  service: { group: db.movetokube.com, kind: PostgresUser }
  model: true
  parameters:
    - { name: secret, description: "The user's Secret. Default: the one that the operator has made." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - fail: the user logs in with IAM, since spec.aws.enableIamAuth is set, and so has no password; bind another user
            when: .spec.aws.enableIamAuth
          - { name: usual, source: usual, path: .metadata.name }
          # Under KEEP_SECRET_NAME the name lacks the user's, so the Secret may be another user's.
          - { name: holder, source: kept, path: .metadata.labels.app, default: "{.metadata.name}" }
          - { name: kept, source: kept, path: .metadata.name, when: $holder == .metadata.name }
          - { name: secret, choose: { fallbacks: ["{$usual}", "{$kept}"], parameter: secret } }
          - { name: secret, path: "{.spec.secretName}-{.metadata.name}" }
          - { name: arguments, source: user, key: URI_ARGS }
          - { name: options, path: "?{$arguments}", parse: url }
        sources:
          - { id: usual, name: "{.spec.secretName}-{.metadata.name}", optional: true }
          - { id: kept, name: "{.spec.secretName}", optional: true }
          - { id: user, name: "{$secret}" }
        mappings:
          - { name: type, value: postgresql }
          - { name: provider, value: movetokube }
          - { name: hosts, source: user, key: HOST, optional: true }
          - { name: host, source: user, key: HOSTNAME, optional: true }
          - { name: port, source: user, key: PORT, optional: true }
          - { name: username, source: user, key: LOGIN }
          - { name: password, source: user, key: PASSWORD }
          - { name: database, source: user, key: DATABASE_NAME }
          - name: tls-mode
            path: $options.query.sslmode
            transform: [{ lookup: { require: require, verify-ca: require, verify-full: require } }]
            optional: true
  omit: [hosts]
