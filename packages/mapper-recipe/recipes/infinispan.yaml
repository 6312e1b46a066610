apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: infinispan
spec:
  description: Infinispan from its operator
  service:
    group: infinispan.org
    kind: Infinispan
  parameters:
    - name: user
      description: "A user in identities.yaml. Default: the only one, or developer."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: secret, path: .spec.security.endpointSecretName }
          - { name: secret, path: "{.metadata.name}-generated-secret" }
        sources:
          - id: users
            apiVersion: v1
            kind: Secret
            name: "{.variables.secret}"
            unless: .spec.security.endpointAuthentication == false
        mappings:
          - { name: type, value: infinispan }
          - { name: provider, value: infinispan }
          - { name: host, path: "{.metadata.name}.{.metadata.namespace}.svc" }
          - { name: port, value: "11222" }
          - { name: identities, source: users, key: identities.yaml }
          - { name: wanted, path: .parameters.user, optional: true }
    - kind: GoV1Template
      spec:
        mappings:
          - name: username
            value: |-
              {{- with index . "identities" -}}
                {{- $users := (fromYaml .).credentials -}}
                {{- $wanted := index $ "wanted" -}}
                {{- if and (not $wanted) (eq (len $users) 1) }}{{ $wanted = (first $users).username }}{{ end -}}
                {{- $found := dict -}}
                {{- range $users }}{{ if eq (toString .username) (default "developer" $wanted | toString) }}{{ $found = . }}{{ end }}{{ end -}}
                {{- if not $found }}{{ fail "set the parameter user to a username in the Secret's identities.yaml" }}{{ end -}}
                {{- $found.username -}}
              {{- end -}}
          - name: password
            value: |-
              {{- with index . "identities" -}}
                {{- $users := (fromYaml .).credentials -}}
                {{- $wanted := index $ "wanted" -}}
                {{- if and (not $wanted) (eq (len $users) 1) }}{{ $wanted = (first $users).username }}{{ end -}}
                {{- $found := dict -}}
                {{- range $users }}{{ if eq (toString .username) (default "developer" $wanted | toString) }}{{ $found = . }}{{ end }}{{ end -}}
                {{- if not $found }}{{ fail "set the parameter user to a username in the Secret's identities.yaml" }}{{ end -}}
                {{- $found.password -}}
              {{- end -}}
  omit: [identities, wanted]
  omitIfEmpty: [username, password]
