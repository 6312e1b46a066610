{{- /* Every controller with a Pod of its own. The webhook's certificate needs more, so it has its own template. */}}
{{- range $path, $_ := .Files.Glob "generated/standalone/*.yaml" }}
{{- $name := base $path | trimSuffix ".yaml" }}
{{- if ne $name "webhook" }}
{{- $values := get $.Values $name | default dict }}
{{- $part := include "svcbind.load" (dict "root" $ "file" (printf "standalone/%s" $name)) | fromYaml }}
{{- include "svcbind.kinds" (dict "root" $ "part" $part "enabled" $values.enabled) }}
{{- if $values.enabled }}
{{- $pod := dict "root" $ "name" $name "values" $values "args" (prepend $part.pods.args $name) "ports" $part.pods.ports }}
{{- include "svcbind.controller" (dict "root" $ "part" $part "account" $name "pod" $pod) }}
{{- include "svcbind.pods" $pod }}
{{- end }}
{{- end }}
{{- end }}
