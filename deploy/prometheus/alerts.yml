# Tested by alerts.test.yml: promtool test rules alerts.test.yml
groups:
  - name: warpline
    rules:
      - alert: WarplineDown
        expr: up{job="warpline"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} can't be scraped: it is down, or refuses the monitor key."

      # The process exits soon after, so a scrape may miss this. WarplineRestarting sees it if it recurs.
      - alert: WarplineDeviceLost
        expr: min_over_time(warpline_device_up[10m]) == 0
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
          sum by (instance) (rate(warpline_replies_total{status=~"429|5.."}[5m]))
            / sum by (instance) (rate(warpline_replies_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} answers {{ $value | humanizePercentage }} of requests with 429 or 5xx."

      # Background jobs fail with no HTTP status. A job that fails on its own data is its sender's business.
      - alert: WarplineJobsFailing
        expr: |
          sum by (instance, device) (rate(warpline_jobs_total{outcome=~"internal|timeout|device_lost|data_damaged"}[5m]))
            / sum by (instance, device) (rate(warpline_jobs_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the jobs on {{ $labels.device }} of {{ $labels.instance }} fail or time out."

      - alert: WarplineQueueLong
        expr: warpline_device_waiting_jobs > 10 * warpline_device_lanes
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} jobs wait for {{ $labels.device }} of {{ $labels.instance }}."

      - alert: WarplineHostMemoryNearlyFull
        expr: warpline_host_memory_used_bytes / warpline_host_memory_budget_bytes > 0.9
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
