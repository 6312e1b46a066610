{{/* Binds a role to an account, in a namespace or, with none, everywhere. Takes root, role, account and namespace. */}}
{{- define "svcbind.binding" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if .namespace }}RoleBinding{{ else }}ClusterRoleBinding{{ end }}
metadata:
  name: {{ .role.metadata.name }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- toYaml .role.metadata.labels | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ .role.kind }}
  name: {{ .role.metadata.name }}
subjects:
  - kind: ServiceAccount
    namespace: {{ quote .root.Release.Namespace }}
    name: {{ include "svcbind.prefix" .root }}-{{ .account }}
{{- end -}}

{{/* Roles and their bindings. Takes root, account, and grants, each with a role and a scope. */}}
{{- define "svcbind.grants" -}}
{{- range $grant := .grants }}
{{- if $grant.role.aggregationRule }}
{{- /* Deleted along with roles that it takes in, it can be made again by Kubernetes without the labels that Helm needs to reinstall. Unbound, it grants nothing. */}}
{{- $_ := set $grant.role.metadata "annotations" (dict "helm.sh/resource-policy" "keep") }}
{{- end }}
{{- include "svcbind.objects" (list $grant.role) }}
{{- $namespaces := list $grant.role.metadata.namespace }}
{{- if and (eq $grant.scope "watched") $.root.Values.namespaces }}
{{- $namespaces = uniq $.root.Values.namespaces }}
{{- end }}
{{- range $namespaces }}
{{- include "svcbind.binding" (dict "root" $.root "role" $grant.role "account" $.account "namespace" .) }}
{{- end }}
{{- end }}
{{- end -}}

{{/* A controller's CRDs, and the policy on who may write them. Takes root, part and enabled. */}}
{{- define "svcbind.kinds" -}}
{{- $served := .enabled }}
{{- range .part.crds }}
{{- if not $.enabled }}
{{- /* A kept CRD keeps its policy, or resources written meanwhile would act unchecked when it is turned on again. */}}
{{- $served = or $served (lookup .apiVersion .kind "" .metadata.name) }}
{{- else if $.root.Values.crds.install }}
{{- $_ := set .metadata "annotations" (dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Prune=false,Delete=false") }}
{{- include "svcbind.objects" (list .) }}
{{- end }}
{{- end }}
{{- if and $served .root.Values.policies.enabled }}
{{- include "svcbind.objects" .part.authorPolicy }}
{{- end }}
{{- end -}}

{{/* Confines an account to the output Secrets of some kinds. Takes root, account and kinds. */}}
{{- define "svcbind.secretsPolicy" -}}
{{- if and .root.Values.policies.enabled .kinds }}
{{- $policy := include "svcbind.load" (dict "root" .root "file" "secrets-policy")
  | replace "__ACCOUNT__" .account
  | replace "__KINDS__" (join "', '" .kinds)
  | fromYaml }}
{{- include "svcbind.objects" $policy.objects }}
{{- end }}
{{- end -}}
