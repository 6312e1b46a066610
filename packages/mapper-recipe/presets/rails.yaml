# Rails, with the gems pg, mysql2, redis, bunny and mongo.
apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: rails
spec:
  for: rails
  presets:
    - types: [postgresql]
      variables:
        DATABASE_URL: "{{ .uri }}"
    - types: [mysql]
      variables:
        DATABASE_URL: >-
          {{ .base | replace "mysql://" "mysql2://" }}
          {{- with .tls }}?ssl_mode={{ get (dict "require" "required" "verify-ca" "verify_ca" "verify-full" "verify_identity") . }}{{ end }}
          {{- if eq .tls "verify-full" }}&sslverify=true{{ end }}
          {{- with .caFile }}&sslca={{ . }}{{ end }}
          {{- with .keyFile }}&sslcert={{ $.certFile }}&sslkey={{ . }}{{ end }}
    - types: [redis]
      variables:
        REDIS_URL: "{{ .base }}"
    - types: [rabbitmq]
      variables:
        RABBITMQ_URL: '{{ .uri | replace "verify=verify_peer" "verify=true" }}'
    - types: [mongodb]
      variables:
        MONGODB_URI: "{{ .uri }}"
    - types: [elasticsearch, opensearch]
      variables:
        "{{ upper .type }}_URL": "http{{ if .tls }}s{{ end }}://{{ .login }}{{ .address }}"
    # These clients take no authority in a URL.
    - types: [redis, elasticsearch, opensearch]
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
