# docs/guides/kubernetes.md goes from here to the first alert.

image:
  # Build it with the Dockerfile, and push it to your registry.
  repository: registry.example.com/warpline
  # The chart's appVersion if empty.
  tag: ""
  pullSecrets: []

# A Secret of yours. Each entry is named for the setting that it holds, and changed keys need no restart:
#   warpline.auth.keys.TENANT             one for each tenant, and at least one
#   warpline.auth.monitor-key             a single key with no line end, if monitoring is enabled
#   warpline.auth.operator-key            to see every tenant's usage and jobs
#   warpline.webhooks.secrets.TENANT      for a tenant whose jobs have webhooks; this one needs a restart
#   warpline.cluster.database.password    in a cluster
#   warpline.cluster.bucket.access-key    in a cluster, with .secret-key, unless the service account has a role
secretName: warpline

# GPUs for each pod. With 0, the CPU serves.
gpus: 1
# Set it to "nvidia" where NVIDIA's is not the nodes' default runtime, as on k3s.
runtimeClassName: ""

# The budgets for bodies and for the CPU device are shares of the memory limit.
resources:
  requests: {cpu: "4", memory: 32Gi}
  limits: {memory: 32Gi}

# The volume of a single instance. It must be a disk, since a network file system is refused. It outlasts the release.
persistence:
  size: 100Gi
  # The default class if empty.
  storageClass: ""
  # A claim of yours, to use in place of a new one.
  existingClaim: ""

# Several instances that share a database and a bucket of yours, and have no volume.
cluster:
  enabled: false
  replicas: 3
  database:
    host: ""
    port: 5432
    name: warpline
    user: warpline
    sslMode: verify-full
    # A Secret whose ca.crt signed the server's certificate. If empty, Java's own authorities are trusted.
    caSecret: ""
  bucket:
    name: ""
    region: us-east-1
    # For a store other than Amazon's.
    endpoint: ""

# Any other settings, as in an application.yaml, such as {warpline: {limits: {storage-quota: 200GB}}}.
settings: {}
# More variables, by name, such as JAVA_OPTS or OTEL_EXPORTER_OTLP_ENDPOINT.
env: {}

# A PodMonitor, a PrometheusRule and Grafana's dashboard. They need the Prometheus Operator.
monitoring:
  enabled: true
  # kube-prometheus-stack ignores them unless "release" is the name of its own Helm release.
  labels: {release: kube-prometheus-stack}

service:
  type: ClusterIP
  port: 8080

serviceAccount:
  # Such as eks.amazonaws.com/role-arn, which gives the pods a role for the bucket.
  annotations: {}

podAnnotations: {}
nodeSelector: {kubernetes.io/arch: amd64}
tolerations:
  - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
affinity: {}
