# Django with dj-database-url, its own Redis cache, Celery, PyMongo and django-storages.
apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: django
spec:
  for: django
  presets:
    - types: [postgresql]
      variables:
        DATABASE_URL: "{{ .uri }}"
    - types: [mysql]
      variables:
        DATABASE_URL: >-
          {{ .base }}
          {{- with .tls }}?ssl_mode={{ get (dict "require" "REQUIRED" "verify-ca" "VERIFY_CA" "verify-full" "VERIFY_IDENTITY") . }}{{ end }}
          {{- with .caFile }}&ssl-ca={{ . }}{{ end }}
    - types: [redis]
      variables:
        REDIS_URL: >-
          {{ .base }}
          {{- if .tls }}?ssl_cert_reqs=required&ssl_check_hostname={{ ne .tls "verify-ca" }}{{ end }}
          {{- with .caFile }}&ssl_ca_certs={{ . }}{{ end }}
          {{- with .keyFile }}&ssl_certfile={{ $.certFile }}&ssl_keyfile={{ . }}{{ end }}
    - types: [rabbitmq]
      variables:
        # Celery takes no TLS option in this URL.
        CELERY_BROKER_URL: "{{ .base }}"
        SSL_CERT_FILE: "{{ .caFile }}"
    - types: [mongodb]
      variables:
        MONGODB_URI: "{{ .uri }}"
    - types: [s3]
      variables:
        AWS_ENDPOINT_URL: "{{ .uri }}"
        AWS_ACCESS_KEY_ID: "{{ .username }}"
        AWS_SECRET_ACCESS_KEY: "{{ .password }}"
        AWS_REGION: &region '{{ .region | default "us-east-1" }}'
        AWS_DEFAULT_REGION: *region
        AWS_CA_BUNDLE: "{{ .caFile }}"
        AWS_STORAGE_BUCKET_NAME: "{{ .bucket }}"
