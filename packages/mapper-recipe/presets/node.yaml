# Node's pg, mysql2, redis, ioredis, amqplib, mongodb, search clients and AWS SDK.
apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: node
spec:
  for: node
  presets:
    - types: [postgresql]
      variables:
        # Without uselibpqcompat, pg takes every sslmode to mean verify-full.
        DATABASE_URL: '{{ .uri }}{{ if and .tls (ne .tls "verify-full") }}&uselibpqcompat=true{{ end }}'
    - types: [mysql]
      variables:
        DATABASE_URL: >-
          {{ .base }}
          {{- if .tls }}
          {{- $ssl := dict "rejectUnauthorized" (ne .tls "require") "verifyIdentity" (eq .tls "verify-full") }}
          {{- with .ca }}{{ $_ := set $ssl "ca" . }}{{ end }}
          {{- with .key }}{{ $_ := set $ssl "key" . }}{{ $_ := set $ssl "cert" $.cert }}{{ end -}}
          ?ssl={{ toJson $ssl | uriescape }}
          {{- end }}
    - types: [redis]
      variables:
        REDIS_URL: "{{ .base }}"
    - types: [rabbitmq]
      variables:
        AMQP_URL: "{{ .base }}"
    - types: [mongodb]
      variables:
        MONGODB_URI: "{{ .uri }}"
    - types: [elasticsearch, opensearch]
      variables:
        "{{ upper .type }}_URL": "http{{ if .tls }}s{{ end }}://{{ .login }}{{ .address }}"
    - types: [s3]
      variables:
        AWS_ENDPOINT_URL: "{{ .uri }}"
        AWS_ACCESS_KEY_ID: "{{ .username }}"
        AWS_SECRET_ACCESS_KEY: "{{ .password }}"
        AWS_REGION: &region '{{ .region | default "us-east-1" }}'
        AWS_DEFAULT_REGION: *region
        S3_BUCKET: "{{ .bucket }}"
    # These clients take no authority in a URL.
    - types: [redis, rabbitmq, elasticsearch, opensearch, s3]
      variables:
        NODE_EXTRA_CA_CERTS: "{{ .caFile }}"
