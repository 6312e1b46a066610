# Go's pgx, go-sql-driver/mysql, go-redis, amqp091-go, MongoDB driver, search clients and AWS SDK.
apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: go
spec:
  for: go
  presets:
    - types: [postgresql]
      variables:
        DATABASE_URL: "{{ .uri }}"
    - types: [mysql]
      variables:
        DATABASE_URL: >-
          {{ .username }}:{{ .password }}@tcp({{ .address }})/{{ uriescape .database }}
          {{- if eq .tls "require" }}?tls=skip-verify{{ else if .tls }}?tls=true{{ end }}
    - types: [redis]
      variables:
        REDIS_URL: "{{ .base }}"
    - types: [rabbitmq]
      variables:
        AMQP_URL: "{{ .uri }}"
    - types: [mongodb]
      variables:
        MONGODB_URI: "{{ .uri }}"
    - types: [elasticsearch, opensearch]
      variables:
        "{{ upper .type }}_URL": "http{{ if .tls }}s{{ end }}://{{ .login }}{{ .address }}"
    # These clients take no authority in a URL.
    - types: [mysql, redis, elasticsearch, opensearch]
      variables:
        SSL_CERT_FILE: "{{ .caFile }}"
    - types: [s3]
      variables:
        AWS_ENDPOINT_URL: "{{ .uri }}"
        AWS_ACCESS_KEY_ID: "{{ .username }}"
        AWS_SECRET_ACCESS_KEY: "{{ .password }}"
        AWS_REGION: &region '{{ .region | default "us-east-1" }}'
        AWS_DEFAULT_REGION: *region
        AWS_CA_BUNDLE: "{{ .caFile }}"
        S3_BUCKET: "{{ .bucket }}"
