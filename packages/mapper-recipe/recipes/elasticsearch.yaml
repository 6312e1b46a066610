apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: elasticsearch }
spec:
  description: Elasticsearch from ECK
  service: { group: elasticsearch.k8s.elastic.co, kind: Elasticsearch }
  model: true
  testedWith: "3.5.0"
  parameters:
    - { name: user, description: "A basic-auth Secret in spec.auth.fileRealm. Default: the user elastic." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - name: others
            path: "{.spec.auth.fileRealm[*].secretName}"
            default: none yet, so add one to spec.auth.fileRealm
          - fail: "spec.auth.disableElasticUser turns the user elastic off; set the parameter user to one of: {$others}"
            when: .spec.auth.disableElasticUser && !.parameters.user
          - { name: elastic, value: elastic, unless: .spec.auth.disableElasticUser }
          - name: user
            choose:
              from: .spec.auth.fileRealm
              by: .secretName
              where: [.parameters.user]
              fallbacks: ["{$elastic}"]
              parameter: user
              item: realm
          - { name: secret, path: $realm.secretName, default: "{.metadata.name}-es-elastic-user" }
          - { name: login, source: user, key: username, when: $realm }
          - name: login
            fail: the Secret {$secret} has only hashes; give the user a Secret with the entries username and password
            when: $realm
          - { name: key, value: password, when: $realm }
          - { name: key, value: elastic }
          - { name: roles, source: user, key: roles }
          - { name: host, path: "{.metadata.name}-es-http.{.metadata.namespace}.svc" }
          - { name: ports, source: service, path: .spec.ports }
          - { name: ports, path: .spec.http.service.spec.ports }
          - name: port
            choose:
              from: $ports
              by: .port
              prefer: [.targetPort == 9200 || .port == 9200, .name like "http*", .name == "https"]
              optional: true
          - { name: port, path: "$ports[0].port" }
          - name: isTls
            value: "true"
            when: "!.spec.http.tls.selfSignedCertificate.disabled || .spec.http.tls.certificate.secretName"
          - { name: tls, source: ca, key: tls.crt, transform: [{ tlsModeFor: $host }] }
        sources:
          - id: user
            name: "{$secret}"
            advice: wait for it or, if a Secret in spec.auth.fileRealm has the user elastic, set the parameter user to that Secret's name
          - { id: service, kind: Service, name: "{.metadata.name}-es-http", optional: true }
          - { id: ca, name: "{.metadata.name}-es-http-certs-public", when: $isTls }
        mappings:
          - { name: type, value: elasticsearch }
          - { name: provider, value: eck }
          - { name: host, path: $host }
          - { name: port, path: $port, optional: true }
          - { name: username, path: $login, default: elastic }
          - { name: password, source: user, key: "{$key}" }
          - { name: administrator, value: "true", when: '!$realm || $roles like "*superuser*"' }
          - { name: ca.crt, source: ca, key: ca.crt, optional: true }
          - { name: tls-mode, path: $tls, default: require, when: $isTls }
