apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata: { name: rook-bucket }
spec:
  description: An S3 bucket from an ObjectBucketClaim, as Rook provides
  service: { group: objectbucket.io, kind: ObjectBucketClaim }
  model: true
  parameters:
    - { name: scheme, description: "http or https. Default: what the port's number shows, if it does." }
    - { name: caSecret, description: "A Secret with the store's authority, in ca.crt. Default: none." }
  steps:
    - kind: JSONPath
      spec:
        inherit: false
        variables:
          - { name: port, source: info, key: BUCKET_PORT }
          - name: scheme
            when: .parameters.scheme
            choose: { fallbacks: [http, https], parameter: scheme }
          - { name: scheme, value: https, when: $port like "*443" }
          - { name: scheme, value: http, when: $port like "*80" }
          - name: scheme
            fail: a claim does not say whether its port, {$port}, has TLS; set the parameter scheme to http or https
        sources:
          - { id: info, kind: ConfigMap, name: "{.metadata.name}" }
          - { id: keys, name: "{.metadata.name}" }
          - { id: ca, name: "{.parameters.caSecret}", when: .parameters.caSecret }
        mappings:
          - { name: type, value: s3 }
          - { name: provider, value: rook }
          - { name: host, source: info, key: BUCKET_HOST }
          - { name: port, path: $port }
          - { name: bucket, source: info, key: BUCKET_NAME }
          - { name: region, source: info, key: BUCKET_REGION, optional: true }
          - { name: access-key-id, source: keys, key: AWS_ACCESS_KEY_ID }
          - { name: secret-access-key, source: keys, key: AWS_SECRET_ACCESS_KEY }
          - { name: ca.crt, source: ca, key: ca.crt, when: $scheme == "https" }
          - { name: tls-mode, value: require, when: $scheme == "https" }
