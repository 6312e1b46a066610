{{/*
What the values that are set add to a controller: prints their roles, and appends their flags to `.pod.args`.
Takes root, part, account and pod.
*/}}
{{- define "svcbind.options" -}}
{{- range $option := .part.options }}
{{- $value := $.root.Values }}
{{- range splitList "." $option.value }}{{ $value = get $value . }}{{ end }}
{{- if $value }}
{{- with $option.flag }}{{ $_ := set $.pod "args" (append $.pod.args (printf "%s=%v" . $value)) }}{{ end }}
{{- with $option.grant }}
{{- if eq .scope "home" }}{{ $_ := set .role.metadata "namespace" $value }}{{ end }}
{{- include "svcbind.grants" (dict "root" $.root "account" $.account "grants" (list .)) }}
{{- end }}
{{- end }}
{{- end }}
{{- end -}}

{{/* The objects, policies and roles of a controller that is enabled. Takes the same. */}}
{{- define "svcbind.controller" -}}
{{- if .root.Values.policies.enabled }}
{{- include "svcbind.objects" .part.policies }}
{{- end }}
{{- include "svcbind.objects" .part.objects }}
{{- include "svcbind.grants" (dict "root" .root "account" .account "grants" .part.grants) }}
{{- include "svcbind.options" . }}
{{- end -}}
