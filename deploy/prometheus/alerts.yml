# Tested by alerts.test.yml: promtool test rules alerts.test.yml
# Every selector has job="warpline", which the Helm chart replaces with its release's own.
groups:
  - name: warpline
    rules:
      - alert: WarplineDown
        expr: up{job="warpline"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} can't be scraped: it is down, or refuses the monitor key."

      # With no pod there is no target, and so no "up" that could be 0.
      - alert: WarplineAbsent
        expr: absent(up{job="warpline"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} has no instance: no pod is running, or Prometheus has not found one."

      - alert: WarplineDatabaseDown
        expr: warpline_database_up{job="warpline"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} can't read its database, so it serves no stored tensor or background job."

      # The process exits soon after, so a scrape may miss this. WarplineRestarting sees it if it recurs.
      - alert: WarplineDeviceLost
        expr: min_over_time(warpline_device_up{job="warpline"}[10m]) == 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} lost {{ $labels.device }}. Look for the CUDA error in its log."

      - alert: WarplineRestarting
        expr: changes(process_start_time_seconds{job="warpline"}[30m]) >= 3
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} keeps restarting."

      - alert: WarplineRequestsFailing
        expr: |
          sum by (instance) (rate(warpline_replies_total{job="warpline", status=~"429|5.."}[5m]))
            / sum by (instance) (rate(warpline_replies_total{job="warpline"}[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} answers {{ $value | humanizePercentage }} of requests with 429 or 5xx."

      # Background jobs fail with no HTTP status. A job that fails on its own data is its sender's business.
      - alert: WarplineJobsFailing
        expr: |
          sum by (instance, device) (rate(warpline_jobs_total{job="warpline", outcome=~"internal|timeout|device_lost|data_damaged|storage_refused"}[5m]))
            / sum by (instance, device) (rate(warpline_jobs_total{job="warpline"}[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the jobs on {{ $labels.device }} of {{ $labels.instance }} fail or time out."

      - alert: WarplineQueueLong
        expr: warpline_device_waiting_jobs{job="warpline"} > 10 * warpline_device_lanes{job="warpline"}
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} jobs wait for {{ $labels.device }} of {{ $labels.instance }}."

      # Long polls wait on purpose.
      - alert: WarplineRequestsSlow
        expr: |
          histogram_quantile(0.95, sum by (instance, le) (
            rate(http_server_requests_seconds_bucket{job="warpline", uri!~"/actuator.*|/v1/jobs/.id."}[5m]))) > 10
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of the requests to {{ $labels.instance }} take over 10 s."

      # Every instance of a cluster gives the same queue and the same storage, hence the max.
      - alert: WarplineBacklogOld
        expr: max by (job) (warpline_background_oldest_queued_seconds{job="warpline"}) > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A background job has been queued for {{ $value | humanizeDuration }}."

      - alert: WarplineQuotaNearlyFull
        expr: |
          max by (job, tenant) (warpline_tenant_stored_bytes{job="warpline"} / warpline_tenant_quota_bytes{job="warpline"}) > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The tenant {{ $labels.tenant }} holds {{ $value | humanizePercentage }} of its storage quota."

      - alert: WarplineHostMemoryNearlyFull
        expr: warpline_host_memory_used_bytes{job="warpline"} / warpline_host_memory_budget_bytes{job="warpline"} > 0.9
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Bodies and replies nearly fill warpline.host-memory on {{ $labels.instance }}."

      - alert: WarplineDiskNearlyFull
        expr: disk_free_bytes{job="warpline"} / disk_total_bytes{job="warpline"} < 0.1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The data disk of {{ $labels.instance }} has {{ $value | humanizePercentage }} free."

      - alert: WarplineGpuHot
        expr: DCGM_FI_DEV_GPU_TEMP{job="warpline"} > 85
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.gpu }} of {{ $labels.instance }} is at {{ $value }} °C."

      # Warpline's own budget leaves a tenth free, so this points to another process on the card.
      - alert: WarplineGpuMemoryNearlyFull
        expr: |
          DCGM_FI_DEV_FB_FREE{job="warpline"}
            / (DCGM_FI_DEV_FB_FREE{job="warpline"} + DCGM_FI_DEV_FB_USED{job="warpline"}) < 0.02
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "GPU {{ $labels.gpu }} of {{ $labels.instance }} has {{ $value | humanizePercentage }} of its memory free."
