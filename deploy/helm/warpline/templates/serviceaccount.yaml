apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "warpline.metadata" . | nindent 2 }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
