apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: rook-bucket
spec:
  description: An S3 bucket from an ObjectBucketClaim, as Rook provides
  service:
    group: objectbucket.io
    kind: ObjectBucketClaim
  parameters:
    - name: scheme
      description: "http or https. Default: https on the ports 443 and 8443."
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: port, source: info, path: .data.BUCKET_PORT }
          - { name: scheme, path: .parameters.scheme }
          - { name: scheme, value: https, when: .variables.port == "443" }
          - { name: scheme, value: https, when: .variables.port == "8443" }
          - { name: scheme, value: http }
        sources:
          - { id: info, apiVersion: v1, kind: ConfigMap, name: "{.metadata.name}" }
          - { id: keys, apiVersion: v1, kind: Secret, name: "{.metadata.name}" }
        mappings:
          - { name: type, value: s3 }
          - { name: provider, value: rook }
          - { name: scheme, path: .variables.scheme }
          - { name: host, source: info, key: BUCKET_HOST }
          - { name: port, source: info, key: BUCKET_PORT }
          - { name: bucket, source: info, key: BUCKET_NAME }
          - { name: region, source: info, key: BUCKET_REGION, optional: true }
          - { name: access-key-id, source: keys, key: AWS_ACCESS_KEY_ID }
          - { name: secret-access-key, source: keys, key: AWS_SECRET_ACCESS_KEY }
    - kind: GoV1Template
      spec:
        mappings:
          - { name: uri, value: "{{ .scheme }}://{{ .host }}:{{ .port }}" }
  omit: [scheme]
