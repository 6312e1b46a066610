# Laravel's config/database.php and config/filesystems.php, as a new application has them.
apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: laravel
spec:
  for: laravel
  presets:
    - types: [postgresql, mysql]
      variables:
        DB_CONNECTION: '{{ if eq .type "mysql" }}mysql{{ else }}pgsql{{ end }}'
        DB_HOST: "{{ .host }}"
        DB_PORT: "{{ .port }}"
        DB_DATABASE: "{{ .database }}"
        DB_USERNAME: "{{ .username }}"
        # Laravel takes off one pair of quotes, and would read a bare null or true as that value.
        DB_PASSWORD: &password '{{ if regexMatch `(?i)^(["''].*["'']|\(?(true|false|null|empty)\)?)$` .password }}"{{ .password }}"{{ else }}{{ .password }}{{ end }}'
    # The stock configuration fixes sslmode, and only a URL overrides it. Before Laravel 11 that was DATABASE_URL.
    - types: [postgresql]
      variables:
        DB_URL: &url >-
          pgsql://{{ .address }}/{{ uriescape .database }}
          {{- with .tls }}?sslmode={{ . }}{{ end }}
          {{- with .caFile }}&sslrootcert={{ . }}{{ end }}
          {{- with .keyFile }}&sslcert={{ $.certFile }}&sslkey={{ . }}{{ end }}
        DATABASE_URL: *url
    - types: [mysql]
      variables:
        MYSQL_ATTR_SSL_CA: '{{ if .tls }}{{ .caFile | default "/etc/ssl/certs/ca-certificates.crt" }}{{ end }}'
    - types: [redis]
      variables:
        REDIS_HOST: "{{ .host }}"
        REDIS_PORT: "{{ .port }}"
        REDIS_USERNAME: "{{ .username }}"
        REDIS_PASSWORD: *password
        REDIS_DB: "{{ .database }}"
        # phpredis reads `context`, and Predis `ssl`.
        REDIS_URL: >-
          {{ if .tls }}tls://{{ .address }}
          {{- with .caFile }}?context[stream][cafile]={{ . }}&ssl[cafile]={{ . }}{{ end }}{{ end }}
    - types: [mongodb]
      variables:
        MONGODB_URI: "{{ .uri }}"
        MONGODB_DATABASE: "{{ .database }}"
    - types: [s3]
      variables:
        AWS_ENDPOINT: "{{ .uri }}"
        AWS_USE_PATH_STYLE_ENDPOINT: "true"
        AWS_ACCESS_KEY_ID: "{{ .username }}"
        AWS_SECRET_ACCESS_KEY: *password
        AWS_DEFAULT_REGION: '{{ .region | default "us-east-1" }}'
        AWS_BUCKET: "{{ .bucket }}"
        AWS_CA_BUNDLE: "{{ .caFile }}"
