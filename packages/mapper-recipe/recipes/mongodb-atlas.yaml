apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: mongodb-atlas }
spec:
  description: A database user of MongoDB Atlas
  service: { group: atlas.mongodb.com, kind: AtlasDatabaseUser }
  model: true
  parameters:
    - { name: deployment, description: "Its name in Atlas. Default: the only one that the user may reach." }
    - { name: project, description: "Its name in Atlas. Default: that of the AtlasProject." }
    - { name: database, description: "Default: none." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - fail: the user logs in without a password; bind one that has spec.passwordSecretRef
            when: .spec.databaseName == "$external" || .spec.oidcAuthType like "*USER" || .spec.oidcAuthType like "*GROUP"
          - { name: projectRef, path: .spec.projectRef.name }
          - { name: project, path: .parameters.project }
          - { name: project, source: project, path: .spec.name, default: "{$projectRef}" }
          - { name: project, fail: "the user names no AtlasProject; set the parameter project" }
          - { name: deployment, path: .parameters.deployment }
          - name: deployment
            choose: { from: .spec.scopes, where: ['!.type == "DATA_LAKE"'], parameter: deployment }
          - name: deployment
            unless: .spec.scopes[0]
            source: deployments
            choose:
              from: .items
              by: .spec['deploymentSpec','flexSpec','serverlessSpec'].name
              where: [.spec.projectRef.name == $projectRef]
              parameter: deployment
          - name: deployment
            fail: no AtlasDeployment of the project is in this namespace; set the parameter deployment
          - { name: first, path: $project, transform: [{ convert: dottedName }] }
          - { name: second, path: $deployment, transform: [{ convert: dottedName }] }
          - { name: third, path: .spec.username, transform: [{ convert: dottedName }] }
        sources:
          - id: project
            apiVersion: atlas.mongodb.com/*
            kind: AtlasProject
            name: "{.spec.projectRef.name}"
            namespace: "{.spec.projectRef.namespace}"
            optional: true
          - id: deployments
            apiVersion: atlas.mongodb.com/*
            kind: AtlasDeployment
            selector: {}
            optional: true
          - id: user
            name: "{$first}-{$second}-{$third}"
            advice: wait for the operator, or give the names in Atlas in the parameters project and deployment
        mappings:
          - { name: type, value: mongodb }
          - { name: provider, value: atlas }
          - { name: uri, source: user, key: connectionStringStandardSrv }
          - { name: username, source: user, key: username }
          - { name: password, source: user, key: password }
          - { name: administrator, value: "true", when: '.spec.roles[*].roleName like "atlasAdmin"' }
          - { name: authentication-database, path: .spec.databaseName, default: admin }
          - { name: database, path: .parameters.database, optional: true }
