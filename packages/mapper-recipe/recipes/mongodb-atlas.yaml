apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: mongodb-atlas
spec:
  description: A database user of MongoDB Atlas
  service:
    group: atlas.mongodb.com
    kind: AtlasDatabaseUser
  parameters:
    - name: deployment
      description: "The deployment's name in Atlas. Default: the only one that the user may reach."
    - name: project
      description: "The project's name in Atlas. Default: that of the AtlasProject."
    - name: database
      description: "Default: none."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: projectRef, path: .spec.projectRef.name }
          - { name: project, path: .parameters.project }
          - { name: project, source: project, path: .spec.name }
          - { name: project, path: .variables.projectRef }
          - { name: project, fail: the user names no AtlasProject; set the parameter project }
          - { name: deployment, path: .parameters.deployment }
          - { name: deployment, choose: { from: .spec.scopes, parameter: deployment } }
          - name: deployment
            source: deployments
            choose:
              from: .items
              by: .spec.deploymentSpec.name
              where: [.spec.projectRef.name == .variables.projectRef]
              parameter: deployment
          - name: deployment
            source: deployments
            choose:
              from: .items
              by: .spec.flexSpec.name
              where: [.spec.projectRef.name == .variables.projectRef]
              parameter: deployment
          - name: deployment
            source: deployments
            choose:
              from: .items
              by: .spec.serverlessSpec.name
              where: [.spec.projectRef.name == .variables.projectRef]
              parameter: deployment
          - name: deployment
            fail: no AtlasDeployment of the project is in this namespace; set the parameter deployment
          - name: secret
            path: "{.variables.project}-{.variables.deployment}-{.spec.username}"
            transform:
              - { convert: dnsName }
        sources:
          - id: project
            apiVersion: atlas.mongodb.com/*
            kind: AtlasProject
            name: "{.spec.projectRef.name}"
            optional: true
          - id: deployments
            apiVersion: atlas.mongodb.com/*
            kind: AtlasDeployment
            selector: {}
            optional: true
          - { id: user, apiVersion: v1, kind: Secret, name: "{.variables.secret}" }
        mappings:
          - { name: type, value: mongodb }
          - { name: provider, value: atlas }
          - { name: uri, source: user, key: connectionStringStandardSrv }
          - { name: srv, value: "true" }
          - { name: username, source: user, key: username }
          - { name: password, source: user, key: password }
          - { name: authentication-database, path: .spec.databaseName, default: admin }
          - { name: database, path: .parameters.database, optional: true }
    - kind: GoV1Template
      spec:
        mappings:
          - name: host
            value: '{{ splitList "@" .uri | last | trimPrefix "mongodb+srv://" | splitList "/" | first | splitList "?" | first }}'
