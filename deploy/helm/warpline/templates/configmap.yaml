apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "warpline.metadata" . | nindent 2 }}
data:
  application.yaml: |
    {{- include "warpline.settings" . | nindent 4 }}
