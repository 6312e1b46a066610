apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: cloudnative-pg }
spec:
  description: PostgreSQL from CloudNativePG
  service: { group: postgresql.cnpg.io, kind: Cluster }
  model: true
  testedWith: "1.30.2"
  parameters:
    - { name: user, description: "A managed role, or postgres. Default: the application database's owner." }
    - { name: database, description: "Default: the application database." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: bootstrap, path: .spec.bootstrap.recovery }
          - { name: bootstrap, path: .spec.bootstrap.pg_basebackup }
          - { name: bootstrap, path: .spec.bootstrap.initdb }
          - { name: owner, path: $bootstrap.owner, default: "{$bootstrap.database}" }
          - { name: owner, value: app }
          - { name: superuser, value: postgres, when: .spec.enableSuperuserAccess }
          - name: user
            choose:
              from: .spec.managed.roles
              where: [.passwordSecret.name, '!.ensure == "absent"', .parameters.user || .name == $owner]
              fallbacks: ["{$owner}", "{$superuser}"]
              parameter: user
              item: role
          - { name: isSuperuser, value: "true", when: $user == "postgres" }
          - name: secret
            path: .spec.superuserSecret.name
            default: "{.metadata.name}-superuser"
            when: $isSuperuser
          - { name: secret, path: $role.passwordSecret.name, unless: $user == $owner }
          - { name: secret, path: $bootstrap.secret.name, default: "{.metadata.name}-app" }
          - name: advice
            value: a replica or an import of a whole server has its source's accounts, and the operator makes no Secret for them; name one in the secret of spec.bootstrap
            when: .spec.replica.enabled || .spec.replica.primary != .metadata.name || $bootstrap.import.type == "monolith"
          - fail: "{$user} is both the owner and a managed role, so the passwords in {$secret} and {$role.passwordSecret.name} take turns on the server; name one Secret in both places"
            when: $role.passwordSecret.name != $secret
          - fail: the role {$user} may not log in; set login to true in spec.managed.roles
            when: $role && !$role.login
          - { name: password, source: user, key: password, transform: [{ convert: trim }], when: $role }
          - { name: password, source: user, key: password }
          - fail: the Secret {$secret} holds only a hash, with which nobody can log in; put the password itself there
            when: $password like "SCRAM-SHA-256$*:*$*" || $password like "md5????????????????????????????????"
          - { name: database, path: .parameters.database, default: "{$bootstrap.database}" }
          - { name: database, source: user, key: dbname, unless: $isSuperuser }
          - { name: host, path: "{.metadata.name}-rw.{.metadata.namespace}.svc" }
          - name: ca
            path: .status.certificates.serverCASecret
            default: "{.spec.certificates.serverCASecret}"
          - { name: ca, path: "{.metadata.name}-ca" }
          - { name: tls, source: server, key: tls.crt, transform: [{ tlsModeFor: $host }] }
        sources:
          - { id: user, name: "{$secret}", advice: "{$advice}" }
          - { id: ca, name: "{$ca}" }
          - { id: server, name: "{.spec.certificates.serverTLSSecret}", optional: true }
        mappings:
          - { name: type, value: postgresql }
          - { name: provider, value: cloudnative-pg }
          - { name: host, path: $host }
          - { name: username, source: user, key: username, transform: [{ convert: trim }] }
          - { name: password, path: $password }
          - { name: administrator, value: "true", when: $isSuperuser || $role.superuser }
          - { name: database, path: $database, default: app }
          - { name: ca.crt, source: ca, key: ca.crt }
          - { name: tls-mode, path: $tls, default: verify-ca, when: .spec.certificates.serverTLSSecret }
