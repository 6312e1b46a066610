apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: minio
spec:
  description: S3 from a MinIO tenant
  service:
    group: minio.min.io
    kind: Tenant
  parameters:
    - name: user
      description: "A Secret in spec.users, or root. Default: the only one, or else root."
    - name: bucket
      description: "Default: the only one in spec.buckets, or none."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - name: user
            choose:
              from: .spec.users
              fallbacks: [root]
              parameter: user
              item: chosen
          - { name: bucket, path: .parameters.bucket }
          - { name: bucket, path: ".spec.buckets[0].name", unless: ".spec.buckets[1]" }
          - name: scheme
            value: http
            when: .spec.requestAutoCert == false
            unless: .spec.externalCertSecret[0]
          - { name: scheme, value: https }
          - { name: port, value: "80", when: .variables.scheme == "http" }
          - { name: port, value: "443" }
        sources:
          - id: user
            apiVersion: v1
            kind: Secret
            name: "{.variables.user}"
            when: .variables.chosen
          - id: root
            apiVersion: v1
            kind: Secret
            name: "{.spec.configuration.name}"
            unless: .variables.chosen
        mappings:
          - { name: type, value: s3 }
          - { name: provider, value: minio }
          - { name: scheme, path: .variables.scheme }
          - { name: host, path: "minio.{.metadata.namespace}.svc" }
          - { name: port, path: .variables.port }
          - { name: bucket, path: .variables.bucket, optional: true }
          - { name: access-key-id, source: user, key: CONSOLE_ACCESS_KEY }
          - { name: secret-access-key, source: user, key: CONSOLE_SECRET_KEY }
          - { name: environment, source: root, key: config.env }
    - kind: GoV1Template
      spec:
        mappings:
          - { name: uri, value: "{{ .scheme }}://{{ .host }}:{{ .port }}" }
          - name: access-key-id
            value: |-
              {{- with index . "environment" -}}
                {{- $line := regexFind "(?m)^[ \\t]*(export +)?MINIO_ROOT_USER=.*$" . -}}
                {{- $value := regexReplaceAll "^[^=]*=" $line "" | trim -}}
                {{- regexReplaceAll "^\"(.*)\"$|^'(.*)'$" $value "$1$2" | required "config.env has no MINIO_ROOT_USER" -}}
              {{- else -}}
                {{- index $ "access-key-id" -}}
              {{- end -}}
          - name: secret-access-key
            value: |-
              {{- with index . "environment" -}}
                {{- $line := regexFind "(?m)^[ \\t]*(export +)?MINIO_ROOT_PASSWORD=.*$" . -}}
                {{- $value := regexReplaceAll "^[^=]*=" $line "" | trim -}}
                {{- regexReplaceAll "^\"(.*)\"$|^'(.*)'$" $value "$1$2" | required "config.env has no MINIO_ROOT_PASSWORD" -}}
              {{- else -}}
                {{- index $ "secret-access-key" -}}
              {{- end -}}
  omit: [scheme, environment]
