{{- $cluster := .Values.cluster.enabled }}
{{- $caSecret := and $cluster .Values.cluster.database.caSecret }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "warpline.metadata" . | nindent 2 }}
spec:
  {{- if $cluster }}
  replicas: {{ .Values.cluster.replicas }}
  strategy:
    type: RollingUpdate
    # A new pod may have no GPU to start on until an old one has gone.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  # Time for a new pod to warm up, or to fail, before the next old one goes.
  minReadySeconds: 20
  {{- else }}
  replicas: 1
  # One process at a time may use a data folder.
  strategy: {type: Recreate}
  {{- end }}
  selector:
    matchLabels:
      {{- include "warpline.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "warpline.labels" . | nindent 8 }}
      annotations:
        # Settings are read at the start, so a change of them replaces the pods.
        checksum/settings: {{ include "warpline.settings" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      {{- with .Values.runtimeClassName }}
      runtimeClassName: {{ . | quote }}
      {{- end }}
      serviceAccountName: {{ include "warpline.name" . }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson (.Values.nodeSelector | default dict) }}
      tolerations: {{ toJson (.Values.tolerations | default list) }}
      affinity: {{ toJson .Values.affinity }}
      # The pause in preStop, and the 30 s that the service gives to calls in flight.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        # Otherwise each start would visit every file, and open it to the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: warpline
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          env:
            - name: SPRING_CONFIG_IMPORT
              value: file:/etc/warpline/settings/application.yaml,configtree:/etc/warpline/secrets/
            {{- if not $cluster }}
            # The volume's own top folder belongs to root, so the service could not make that private.
            - {name: WARPLINE_DATA_DIR, value: /data/warpline}
            {{- end }}
            {{- if not .Values.gpus }}
            # The image asks for every GPU of its node, and only a request for some overrides that.
            - {name: NVIDIA_VISIBLE_DEVICES, value: void}
            {{- end }}
            {{- range $name, $value := .Values.env }}
            - {name: {{ quote $name }}, value: {{ quote $value }}}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          {{- $resources := deepCopy (.Values.resources | default dict) }}
          {{- if .Values.gpus }}
          {{- $resources = merge $resources (dict "limits" (dict "nvidia.com/gpu" .Values.gpus)) }}
          {{- end }}
          resources:
            {{- toYaml $resources | nindent 12 }}
          startupProbe:
            httpGet: {path: /actuator/health/liveness, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /actuator/health/liveness, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /actuator/health/readiness, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          lifecycle:
            # Lets the Service stop sending calls before the port closes.
            preStop:
              exec: {command: [sleep, "5"]}
          # A start that fails says why in its last lines, which "kubectl describe" then shows.
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: settings, mountPath: /etc/warpline/settings, readOnly: true}
            - {name: secrets, mountPath: /etc/warpline/secrets, readOnly: true}
            {{- if $caSecret }}
            - {name: database-ca, mountPath: /etc/warpline/database, readOnly: true}
            {{- end }}
      volumes:
        {{- if $cluster }}
        # It holds only compiled kernels.
        - {name: data, emptyDir: {}}
        {{- else }}
        - name: data
          persistentVolumeClaim:
            claimName: {{ .Values.persistence.existingClaim | default (include "warpline.name" .) | quote }}
        {{- end }}
        - {name: tmp, emptyDir: {}}
        - name: settings
          configMap:
            name: {{ include "warpline.name" . }}
        - name: secrets
          secret:
            secretName: {{ .Values.secretName | quote }}
        {{- with $caSecret }}
        - name: database-ca
          secret:
            secretName: {{ quote . }}
            items: [{key: ca.crt, path: ca.crt}]
        {{- end }}
