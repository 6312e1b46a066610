apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: ack-aurora }
spec:
  description: An Aurora cluster, through AWS Controllers for Kubernetes, as its master user
  service: { group: rds.services.k8s.aws, kind: DBCluster }
  model: true
  parameters:
    - { name: database, description: "Default: spec.databaseName, or the engine's own." }
    - name: passwordSecret
      description: "A Secret with the entry password. Default: spec.masterUserPassword."
    - { name: caSecret, description: "A Secret with Amazon's authorities in ca.crt. Default: none." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: secret, path: .parameters.passwordSecret }
          - { name: key, value: password, when: $secret }
          - name: secret
            fail: the password is in Secrets Manager, since spec.manageMasterUserPassword is set; fetch it with External Secrets, and name that Secret in the parameter passwordSecret
            when: .spec.manageMasterUserPassword
          - name: secret
            fail: spec.masterUserPassword names a Secret in another namespace; share it with a BindingExport, and name the import's Secret in the parameter passwordSecret
            when: .spec.masterUserPassword.namespace like "?*" && .spec.masterUserPassword.namespace != .metadata.namespace
          - { name: secret, path: .spec.masterUserPassword.name }
          - name: secret
            fail: the spec names no password, as that of a replica or a restored copy does not; set the parameter passwordSecret
          - { name: key, path: .spec.masterUserPassword.key }
          - name: engine
            path: "{.spec.engine}-"
            transform: [{ replace: aurora- }, { replace: custom- }, { before: "-" }]
          - name: type
            path: $engine
            transform: [{ replace: postgresql, with: postgres }, { replace: postgres, with: postgresql }]
            default: mysql
          - { name: database, path: .parameters.database, default: "{.spec.databaseName}" }
          - { name: database, path: $type, transform: [{ lookup: { postgresql: postgres } }] }
        sources:
          - { id: master, name: "{$secret}" }
          - { id: ca, name: "{.parameters.caSecret}", when: .parameters.caSecret }
        mappings:
          - { name: type, path: $type }
          - { name: provider, value: aws }
          - { name: host, path: .status.endpoint }
          - { name: port, path: .spec.port, optional: true }
          - { name: username, path: .spec.masterUsername }
          - { name: password, source: master, key: "{$key}" }
          - { name: administrator, value: "true" }
          - { name: database, path: $database, optional: true }
          - { name: ca.crt, source: ca, key: ca.crt }
          - { name: tls-mode, value: require }
