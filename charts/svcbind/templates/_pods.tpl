{{/*
An account and its Deployment: generated/pods.yaml, with the values laid over it.
Takes root, name, values, args and, optionally, ports and tlsSecret.
*/}}
{{- define "svcbind.pods" -}}
{{- $all := .root.Values }}
{{- $settings := deepCopy $all.defaults }}
{{- range $key, $value := .values }}
{{- $_ := set $settings $key $value }}
{{- end }}
{{- $objects := (include "svcbind.load" (dict "root" .root "file" "pods") | replace "__ACCOUNT__" .name | fromYaml).objects }}
{{- $deployment := last $objects }}
{{- $template := $deployment.spec.template }}
{{- $pod := $template.spec }}
{{- $container := first $pod.containers }}

{{- $_ := set $deployment.spec "replicas" $settings.replicas }}
{{- $_ = set $template.metadata "labels" (merge $template.metadata.labels ($settings.podLabels | default dict)) }}
{{- with $settings.podAnnotations }}{{ $_ = set $template.metadata "annotations" . }}{{ end }}
{{- with $all.imagePullSecrets }}{{ $_ = set $pod "imagePullSecrets" . }}{{ end }}
{{- with merge (deepCopy ($settings.nodeSelector | default dict)) ($pod.nodeSelector | default dict) }}{{ $_ = set $pod "nodeSelector" . }}{{ end }}
{{- range $field := list "priorityClassName" "tolerations" "affinity" }}
{{- with get $settings $field }}{{ $_ = set $pod $field . }}{{ end }}
{{- end }}

{{- $_ = set $container "image" (printf "%s:%s" $all.image.repository ($all.image.tag | default .root.Chart.AppVersion)) }}
{{- with $all.image.digest }}{{ $_ = set $container "image" (printf "%s@%s" $all.image.repository .) }}{{ end }}
{{- $_ = set $container "imagePullPolicy" $all.image.pullPolicy }}
{{- range $field := list "env" "resources" }}
{{- $_ = unset $container $field }}
{{- with get $settings $field }}{{ $_ = set $container $field . }}{{ end }}
{{- end }}

{{- $args := prepend .args "run" }}
{{- range $all.namespaces }}{{ $args = append $args (printf "--namespace=%s" .) }}{{ end }}
{{- if ne $settings.logLevel "info" }}{{ $args = append $args (printf "--log-level=%s" $settings.logLevel) }}{{ end }}
{{- range $container.args }}
{{- if or $all.metrics.enabled (not (hasPrefix "--metrics-" .)) }}{{ $args = append $args . }}{{ end }}
{{- end }}
{{- $_ = set $container "args" (concat $args ($settings.extraArgs | default list)) }}

{{- $ports := list }}
{{- range $container.ports }}
{{- if or $all.metrics.enabled (ne .name "metrics") }}{{ $ports = append $ports . }}{{ end }}
{{- end }}
{{- range $name, $port := .ports }}{{ $ports = append $ports (dict "name" $name "containerPort" $port) }}{{ end }}
{{- $_ = set $container "ports" $ports }}

{{- with .tlsSecret }}
{{- $_ = set $container "volumeMounts" (list (dict "name" "tls" "mountPath" "/tls" "readOnly" true)) }}
{{- $_ = set $pod "volumes" (list (dict "name" "tls" "secret" (dict "secretName" .))) }}
{{- end }}
{{- include "svcbind.objects" $objects }}
{{- end -}}
