{{- $shared := .Values.sharedPod.enabled }}
{{- $sharedPod := dict "root" . "name" "mappers" "values" .Values.sharedPod "args" list }}
{{- $secretKinds := list }}
{{- range $name, $values := .Values.mappers }}
{{- $part := include "svcbind.load" (dict "root" $ "file" (printf "mappers/%s" $name)) | fromYaml }}
{{- include "svcbind.kinds" (dict "root" $ "part" $part "enabled" $values.enabled) }}
{{- if $values.enabled }}
{{- $pod := ternary $sharedPod (dict "root" $ "name" $name "values" $values "args" list) $shared }}
{{- $_ := set $pod "args" (append $pod.args $name) }}
{{- $secretKinds = concat $secretKinds $part.secretKinds }}
{{- include "svcbind.controller" (dict "root" $ "part" $part "account" $pod.name "pod" $pod) }}
{{- if not $shared }}
{{- include "svcbind.secretsPolicy" (dict "root" $ "account" $name "kinds" $part.secretKinds) }}
{{- include "svcbind.pods" (set $pod "args" (concat $pod.args $part.pods.args)) }}
{{- end }}
{{- end }}
{{- end }}

{{- if $sharedPod.args }}
{{- include "svcbind.secretsPolicy" (dict "root" . "account" "mappers" "kinds" $secretKinds) }}
{{- include "svcbind.pods" (set $sharedPod "args" (append $sharedPod.args "--leader-elect")) }}
{{- end }}
