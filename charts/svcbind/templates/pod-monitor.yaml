{{- if and .Values.metrics.enabled .Values.metrics.podMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "svcbind.prefix" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "svcbind.selectorLabels" (dict "root" . "name" "metrics") | fromYaml | merge (deepCopy .Values.metrics.podMonitor.labels) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: svcbind
      app.kubernetes.io/instance: {{ include "svcbind.prefix" . | quote }}
  jobLabel: app.kubernetes.io/component
  podMetricsEndpoints:
    - port: metrics
      # Otherwise the label namespace of a counted resource would be replaced by the Pod's.
      honorLabels: true
{{- end }}
