# .NET's configuration, where the application calls GetConnectionString with the binding's name.
apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: dotnet
spec:
  for: dotnet
  presets:
    - types: [postgresql]
      variables:
        ConnectionStrings__{{ .name }}: >-
          Host={{ .addresses }}
          {{- if contains "," .addresses }};Target Session Attributes=read-write{{ end }}
          {{- with .database }};Database="{{ replace `"` `""` . }}"{{ end }}
          {{- with .username }};Username="{{ replace `"` `""` . }}"{{ end }}
          {{- with .password }};Password="{{ replace `"` `""` . }}"{{ end }}
          {{- with .tls }};SSL Mode={{ get (dict "require" "Require" "verify-ca" "VerifyCA" "verify-full" "VerifyFull") . }}{{ end }}
          {{- with .caFile }};Root Certificate={{ . }}{{ end }}
          {{- with .keyFile }};SSL Certificate={{ $.certFile }};SSL Key={{ . }}{{ end }}
    - types: [mysql]
      variables:
        ConnectionStrings__{{ .name }}: >-
          Server={{ .hosts }};Port={{ .port }}
          {{- with .database }};Database="{{ replace `"` `""` . }}"{{ end }}
          {{- with .username }};User ID="{{ replace `"` `""` . }}"{{ end }}
          {{- with .password }};Password="{{ replace `"` `""` . }}"{{ end }}
          {{- with .tls }};SslMode={{ get (dict "require" "Required" "verify-ca" "VerifyCA" "verify-full" "VerifyFull") . }}{{ end }}
          {{- with .caFile }};SslCa={{ . }}{{ end }}
          {{- with .keyFile }};SslCert={{ $.certFile }};SslKey={{ . }}{{ end }}
    - types: [sqlserver]
      variables:
        ConnectionStrings__{{ .name }}: >-
          Server=tcp:{{ .host }},{{ .port }}
          {{- with .database }};Database="{{ replace `"` `""` . }}"{{ end }}
          {{- with .username }};User ID="{{ replace `"` `""` . }}"{{ end }}
          {{- with .password }};Password="{{ replace `"` `""` . }}"{{ end -}}
          ;Encrypt=True;TrustServerCertificate={{ not (hasPrefix "verify" .tls) }}
    - types: [redis]
      variables:
        ConnectionStrings__{{ .name }}: >-
          {{ if contains "," .password }}{{ fail "StackExchange.Redis cannot read a password that holds a comma" }}{{ end }}
          {{- .addresses }}
          {{- with .username }},user={{ . }}{{ end }}
          {{- with .password }},password={{ . }}{{ end }}
          {{- with .database }},defaultDatabase={{ . }}{{ end }}
          {{- if .tls }},ssl=true{{ end }}
    - types: [mongodb]
      variables:
        ConnectionStrings__{{ .name }}: "{{ .uri }}"
    - types: [rabbitmq]
      variables:
        ConnectionStrings__{{ .name }}: "{{ .base }}"
    # These clients take no authority in a connection string.
    - types: [sqlserver, redis, mongodb, rabbitmq]
      variables:
        SSL_CERT_FILE: "{{ .caFile }}"
