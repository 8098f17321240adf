{{/* The name of every object. */}}
{{- define "warpline.name" -}}
{{- ternary .Release.Name (printf "%s-warpline" .Release.Name) (contains "warpline" .Release.Name) | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{- define "warpline.selector" -}}
app.kubernetes.io/name: warpline
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "warpline.labels" -}}
{{ include "warpline.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "warpline.metadata" -}}
name: {{ include "warpline.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "warpline.labels" . | nindent 2 }}
{{- end }}

{{/* The label "job" of this release's series, which keeps its alerts apart from another release's. */}}
{{- define "warpline.job" -}}
{{ .Release.Namespace }}/{{ include "warpline.name" . }}
{{- end }}

{{- define "warpline.databaseUrl" -}}
{{- $host := required "cluster.database.host is needed for a cluster" .host -}}
jdbc:postgresql://{{ $host }}:{{ .port }}/{{ .name }}?sslmode={{ .sslMode }}
{{- if .caSecret }}&sslrootcert=/etc/warpline/database/ca.crt
{{- else if hasPrefix "verify" .sslMode }}&sslfactory=org.postgresql.ssl.DefaultJavaSSLFactory
{{- end }}
{{- end }}

{{/* The pods' application.yaml: what the values imply, and over that the values under "settings". */}}
{{- define "warpline.settings" -}}
{{- $own := dict "require-gpu" (gt (int .Values.gpus) 0) }}
{{- with .Values.cluster }}
{{- if .enabled }}
{{- $bucket := dict "name" (required "cluster.bucket.name is needed for a cluster" .bucket.name) "region" .bucket.region }}
{{- with .bucket.endpoint }}{{ $_ := set $bucket "endpoint" . }}{{ end }}
{{- $database := dict "url" (include "warpline.databaseUrl" .database) "user" .database.user }}
{{- $_ := set $own "cluster" (dict "database" $database "bucket" $bucket) }}
{{- end }}
{{- end }}
{{- mergeOverwrite (dict "warpline" $own) .Values.settings | toYaml }}
{{- end }}
