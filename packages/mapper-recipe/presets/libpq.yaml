# psql, and all else that is built on PostgreSQL's C library.
apiVersion: mapping.service.binding/v1alpha2
kind: ClusterRecipe
metadata:
  name: libpq
spec:
  for: libpq
  presets:
    - types: [postgresql]
      variables:
        PGHOST: "{{ .hosts }}"
        PGPORT: "{{ .ports }}"
        PGDATABASE: "{{ .database }}"
        PGUSER: "{{ .username }}"
        PGPASSWORD: "{{ .password }}"
        PGOPTIONS: "{{ .options }}"
        PGTARGETSESSIONATTRS: '{{ if contains "," .hosts }}read-write{{ end }}'
        PGSSLMODE: "{{ .tls }}"
        PGSSLROOTCERT: '{{ if .caFile }}{{ .caFile }}{{ else if eq .tls "verify-full" }}system{{ end }}'
        PGSSLCERT: "{{ .certFile }}"
        PGSSLKEY: "{{ .keyFile }}"
