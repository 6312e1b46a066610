apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: mariadb }
spec:
  description: MariaDB from mariadb-operator
  service: { group: k8s.mariadb.com, kind: MariaDB }
  model: true
  testedWith: "25.10.2"
  parameters:
    - { name: user, description: "spec.username or root. Default: the first that exists." }
    - { name: database, description: "Default: spec.database." }
    - { name: passwordSecret, description: "A Secret with the entry password, if the spec has only a hash." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: user, choose: { fallbacks: ["{.spec.username}", root], parameter: user } }
          - { name: isRoot, value: "true", when: $user == "root" }
          - fail: the operator makes the user {.spec.username} only together with a database; set spec.database
            unless: $isRoot || .spec.database
          - { name: secret, path: .parameters.passwordSecret }
          - { name: ref, path: .spec.rootPasswordSecretKeyRef, when: $isRoot, unless: $secret }
          - { name: ref, path: .spec.passwordSecretKeyRef, unless: $isRoot || $secret }
          - { name: secret, path: $ref.name }
          - { name: secret, path: "{.metadata.name}-root", when: $isRoot }
          - name: secret
            fail: the spec has only a hash or a plugin for {.spec.username}; put the password in a Secret, and name that in the parameter passwordSecret
            when: .spec.passwordHashSecretKeyRef || .spec.passwordPlugin.*
          - { name: secret, path: "{.metadata.name}-password" }
          - { name: key, path: $ref.key, default: password }
          - name: service
            path: "{.metadata.name}-primary"
            when: .spec.replication.enabled || .spec.galera.enabled
          - { name: service, path: .metadata.name }
          - { name: host, path: "{$service}.{.metadata.namespace}.svc" }
          - name: tls
            source: server
            key: tls.crt
            transform: [{ tlsModeFor: $host }]
            default: verify-ca
            when: .spec.tls.serverCertSecretRef
          - { name: tls, value: require, when: .spec.tls.enabled || .spec.tls.required }
        sources:
          - { id: user, name: "{$secret}", unless: $isRoot && .spec.rootEmptyPassword }
          - { id: ca, name: "{.metadata.name}-ca-bundle", unless: .spec.tls.enabled == false, optional: true }
          - { id: server, name: "{.spec.tls.serverCertSecretRef.name}", optional: true }
        mappings:
          - { name: type, value: mysql }
          - { name: provider, value: mariadb }
          - { name: host, path: $host }
          - { name: port, path: .spec.port, optional: true }
          - { name: username, path: $user }
          - { name: password, source: user, key: "{$key}" }
          - { name: administrator, value: "true", when: $isRoot }
          - { name: database, path: .parameters.database, default: "{.spec.database}", optional: true }
          - { name: ca.crt, source: ca, key: ca.crt, optional: true }
          - { name: tls-mode, path: $tls, unless: .spec.tls.enabled == false, optional: true }
