{{- $alerts := .Values.metrics.alerts | default dict }}
{{- if and .Values.metrics.enabled $alerts.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "svcbind.prefix" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "svcbind.selectorLabels" (dict "root" . "name" "metrics") | fromYaml | merge (deepCopy ($alerts.labels | default dict)) | toYaml | nindent 4 }}
{{- $rules := .Files.Get "alerts.yaml" | fromYaml }}
{{- range (first $rules.groups).rules }}
{{- $_ := set .annotations "runbook_url" (printf "%s/%s" ($alerts.docsUrl | default "docs" | trimSuffix "/") .annotations.runbook_url) }}
{{- end }}
spec: {{- toYaml $rules | nindent 2 }}
{{- end }}
