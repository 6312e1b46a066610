{{- $webhook := .Values.webhook }}
{{- if $webhook.enabled }}
{{- if not .Values.core.enabled }}
{{- fail "webhook.enabled needs core.enabled, since only the core reports on bindings and removes them" }}
{{- end }}
{{- $name := printf "%s-webhook" (include "svcbind.prefix" .) }}
{{- $tls := printf "%s-tls" $name }}
{{- $certManager := $webhook.certManager.enabled }}
{{- $part := include "svcbind.load" (dict "root" . "file" "standalone/webhook") | fromYaml }}

{{- range $part.objects }}
{{- if eq .kind "MutatingWebhookConfiguration" }}
{{- $hook := first .webhooks }}
{{- range $field := list "timeoutSeconds" "objectSelector" "matchConditions" }}
{{- with get $webhook $field }}
{{- $_ := set $hook $field . }}
{{- end }}
{{- end }}
{{- if $certManager }}
{{- $_ := set .metadata "annotations" (dict "cert-manager.io/inject-ca-from" (printf "%s/%s" $.Release.Namespace $name)) }}
{{- end }}
{{- end }}
{{- if not (and $certManager (eq .kind "Secret")) }}
{{- include "svcbind.objects" (list .) }}
{{- end }}
{{- end }}

{{- range $part.grants }}
{{- if not (and $certManager (eq .role.metadata.name $tls)) }}
{{- include "svcbind.grants" (dict "root" $ "account" "webhook" "grants" (list .)) }}
{{- end }}
{{- end }}

{{- $args := list "webhook" (printf "--webhook-configuration=%s" $name) }}
{{- $args = append $args (ternary "--webhook-cert-dir=/tls" (printf "--webhook-secret=%s" $tls) $certManager) }}
{{- $port := int ($webhook.port | default $part.pods.ports.webhook) }}
{{- if has $port (list 8080 8081) }}
{{- fail "webhook.port cannot be 8080 or 8081, which serve metrics and probes" }}
{{- end }}
{{- if ne $port (int $part.pods.ports.webhook) }}
{{- $args = append $args (printf "--webhook-bind-address=:%d" $port) }}
{{- end }}
{{- /* cert-manager gets a Secret of its own, which Helm does not delete when the option is turned on. */}}
{{- $issued := ternary (printf "%s-serving" $name) "" $certManager }}
{{- $pod := dict "root" . "name" "webhook" "values" $webhook "args" $args "ports" (dict "webhook" $port) "tlsSecret" $issued }}
{{- include "svcbind.options" (dict "root" . "part" $part "account" "webhook" "pod" $pod) }}
{{- include "svcbind.pods" $pod }}

{{- if $certManager }}
{{- $labels := include "svcbind.selectorLabels" (dict "root" . "name" "webhook") }}
{{- if not $webhook.certManager.issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- $labels | nindent 4 }}
spec:
  selfSigned: {}
---
{{- /* A renewal changes the caBundle at once and the Pods' files a minute later, so both certificates must have one authority. */}}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}-ca
  namespace: {{ quote .Release.Namespace }}
  labels: {{- $labels | nindent 4 }}
spec:
  isCA: true
  commonName: svcbind webhook authority
  secretName: {{ $name }}-ca
  duration: 87600h0m0s
  privateKey:
    rotationPolicy: Never
  issuerRef:
    kind: Issuer
    name: {{ $name }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}-ca
  namespace: {{ quote .Release.Namespace }}
  labels: {{- $labels | nindent 4 }}
spec:
  ca:
    secretName: {{ $name }}-ca
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ $name }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- $labels | nindent 4 }}
spec:
  secretName: {{ $issued }}
  dnsNames:
    - {{ $name }}.{{ .Release.Namespace }}.svc
  issuerRef: {{- $webhook.certManager.issuerRef | default (dict "kind" "Issuer" "name" (printf "%s-ca" $name)) | toYaml | nindent 4 }}
{{- end }}
{{- end }}
