# Three instances with a GPU each, on a database and a bucket that you have; see docs/guides/cluster.md.
# Set the image and the ConfigMap's values, and make the Secret from a file of these lines:
#   WARPLINE_CLUSTER_DATABASE_PASSWORD=...
#   WARPLINE_CLUSTER_BUCKET_ACCESS_KEY=...
#   WARPLINE_CLUSTER_BUCKET_SECRET_KEY=...
#   WARPLINE_AUTH_KEYS_<TENANT>=...
#   WARPLINE_AUTH_MONITOR_KEY=...
#
#   kubectl create secret generic warpline --from-env-file=warpline.env
#   kubectl apply -f deploy/cluster.kubernetes.yml
apiVersion: v1
kind: ConfigMap
metadata:
  name: warpline
data:
  WARPLINE_CLUSTER_DATABASE_URL: jdbc:postgresql://postgres:5432/warpline
  WARPLINE_CLUSTER_DATABASE_USER: warpline
  WARPLINE_CLUSTER_BUCKET_NAME: warpline
  WARPLINE_CLUSTER_BUCKET_REGION: us-east-1
  # For a store other than Amazon's:
  # WARPLINE_CLUSTER_BUCKET_ENDPOINT: https://s3.example.com
  WARPLINE_REQUIRE_GPU: "true"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: warpline
spec:
  replicas: 3
  selector:
    matchLabels: {app: warpline}
  strategy:
    # A new pod may have no GPU to start on until an old one has gone.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  template:
    metadata:
      labels: {app: warpline}
    spec:
      nodeSelector: {kubernetes.io/arch: amd64}
      enableServiceLinks: false
      automountServiceAccountToken: false
      # The pause below, and the 30 s that the service gives to calls in flight.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: warpline
          # Build it with the Dockerfile, and push it to your registry.
          image: registry.example.com/warpline:0.1.0
          envFrom:
            - configMapRef: {name: warpline}
            - secretRef: {name: warpline}
          ports:
            - {name: http, containerPort: 8080}
          resources:
            requests: {cpu: "4", memory: 32Gi}
            limits: {memory: 32Gi, nvidia.com/gpu: 1}
          startupProbe:
            httpGet: {path: /actuator/health/liveness, port: http}
            periodSeconds: 2
            failureThreshold: 60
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
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: kernels, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: kernels, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: warpline
spec:
  selector: {app: warpline}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
# For the Prometheus Operator. Without it, drop this, and scrape each pod as deploy/prometheus/prometheus.yml does one.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: warpline
  # kube-prometheus-stack ignores a PodMonitor unless this label is the name of its own Helm release.
  labels: {release: kube-prometheus-stack}
spec:
  # Gives the series job="warpline".
  jobLabel: app
  selector:
    matchLabels: {app: warpline}
  podMetricsEndpoints:
    - port: http
      path: /actuator/prometheus
      interval: 15s
      authorization:
        credentials: {name: warpline, key: WARPLINE_AUTH_MONITOR_KEY}
