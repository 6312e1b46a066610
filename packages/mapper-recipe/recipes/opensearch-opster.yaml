apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: opensearch-opster }
spec:
  description: OpenSearch from its operator, in its earlier API group, as its administrator
  service: { group: opensearch.opster.io, kind: OpenSearchCluster }
  model: true
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - name: secret
            path: .spec.security.config.adminCredentialsSecret.name
            default: "{.metadata.name}-admin-password"
          - { name: http, path: .spec.security.tls.http, unless: .spec.security.tls.http.enabled == false }
          - { name: service, path: .spec.general.serviceName, default: "{.metadata.name}" }
          # A generated certificate has the long names of the cluster only, and the bare name of its Service.
          - { name: host, path: $service, when: $http.generate && $service != .metadata.name }
          - { name: host, path: "{$service}.{.metadata.namespace}.svc" }
          - { name: own, path: $http.secret.name, unless: $http.generate }
          - { name: ca, path: $http.caSecret.name, default: "{$own}" }
          - { name: ca, path: "{.metadata.name}-ca" }
          - { name: tls, source: own, key: tls.crt, transform: [{ tlsModeFor: $host }] }
        sources:
          - id: user
            name: "{$secret}"
            advice: wait for the operator, or name a Secret in spec.security.config.adminCredentialsSecret
          - { id: ca, name: "{$ca}", when: $http, optional: true }
          - { id: own, name: "{$own}", optional: true }
        mappings:
          - { name: type, value: opensearch }
          - { name: provider, value: opensearch }
          - { name: host, path: $host }
          - { name: port, path: .spec.general.httpPort, optional: true }
          - { name: username, source: user, key: username }
          - { name: password, source: user, key: password }
          - { name: administrator, value: "true" }
          - { name: ca.crt, source: ca, key: ca.crt, optional: true }
          - { name: tls-mode, path: $tls, default: require, when: $http }
