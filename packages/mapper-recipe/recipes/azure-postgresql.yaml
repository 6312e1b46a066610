apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: azure-postgresql }
spec:
  description: A PostgreSQL flexible server, through Azure Service Operator, as its administrator
  service: { group: dbforpostgresql.azure.com, kind: FlexibleServer }
  model: true
  parameters:
    - { name: database, description: "Default: an elastic cluster's own, or postgres." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - fail: the server takes no passwords; set spec.authConfig.passwordAuth to Enabled
            when: .spec.authConfig.passwordAuth == "Disabled"
          - { name: login, path: .spec, when: .spec.administratorLoginPassword }
          - { name: login, source: origin, path: .spec }
          - name: login
            fail: a replica has the password of the server in spec.sourceServerResourceReference, which is no FlexibleServer of this namespace; name a Secret with that password in spec.administratorLoginPassword
            when: .spec.sourceServerResourceReference
          - { name: login, fail: "the server names no password; set spec.administratorLoginPassword" }
          - { name: database, path: .parameters.database, default: "{.spec.cluster.defaultDatabaseName}" }
        sources:
          - id: origin
            apiVersion: dbforpostgresql.azure.com/*
            kind: FlexibleServer
            name: "{.spec.sourceServerResourceReference.name}"
            optional: true
          - { id: admin, name: "{$login.administratorLoginPassword.name}" }
        mappings:
          - { name: type, value: postgresql }
          - { name: provider, value: azure }
          - { name: host, path: .status.fullyQualifiedDomainName }
          - { name: username, path: $login.administratorLogin, default: "{.status.administratorLogin}" }
          - { name: password, source: admin, key: "{$login.administratorLoginPassword.key}" }
          - { name: administrator, value: "true" }
          - { name: database, path: $database, default: postgres }
          - { name: tls-mode, value: require }
