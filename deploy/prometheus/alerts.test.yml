# Each alert fires for the instance "bad", stays quiet for "good", and waits as long as it says.
rule_files:
  - alerts.yml

tests:
  - name: one missed scrape is not an outage
    interval: 1m
    input_series:
      - series: 'up{job="warpline", instance="bad"}'
        values: 1 1 0x5
      - series: 'up{job="warpline", instance="good"}'
        values: 1 1 1 1 0 1 1
    alert_rule_test:
      - {alertname: WarplineDown, eval_time: 2m, exp_alerts: []}
      - alertname: WarplineDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad, job: warpline}
            exp_annotations: {summary: "bad can't be scraped: it is down, or refuses the monitor key."}

  - name: a lost device is remembered past the restart
    interval: 1m
    input_series:
      - series: 'warpline_device_up{job="warpline", device="cuda:0", instance="bad"}'
        values: 1 1 0 _ 1x20
      - series: 'warpline_device_up{job="warpline", device="cuda:0", instance="good"}'
        values: 1x24
    alert_rule_test:
      - {alertname: WarplineDeviceLost, eval_time: 1m, exp_alerts: []}
      - {alertname: WarplineDeviceLost, eval_time: 15m, exp_alerts: []}
      - alertname: WarplineDeviceLost
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad, device: "cuda:0", job: warpline}
            exp_annotations: {summary: "bad lost cuda:0. Look for the CUDA error in its log."}

  - name: one restart is not a loop
    interval: 1m
    input_series:
      - series: 'process_start_time_seconds{job="warpline", instance="bad"}'
        values: 0 60 120 180 180
      - series: 'process_start_time_seconds{job="warpline", instance="good"}'
        values: 0 0 120 120 120
    alert_rule_test:
      - {alertname: WarplineRestarting, eval_time: 2m, exp_alerts: []}
      - alertname: WarplineRestarting
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad, job: warpline}
            exp_annotations: {summary: "bad keeps restarting."}

  - name: clients' mistakes are not failures
    interval: 1m
    input_series:
      - series: 'warpline_replies_total{job="warpline", instance="bad", status="200"}'
        values: 0+60x20
      - series: 'warpline_replies_total{job="warpline", instance="bad", status="429"}'
        values: 0+30x20
      - series: 'warpline_replies_total{job="warpline", instance="bad", status="504"}'
        values: 0+30x20
      - series: 'warpline_replies_total{job="warpline", instance="good", status="422"}'
        values: 0+60x20
    alert_rule_test:
      - {alertname: WarplineRequestsFailing, eval_time: 9m, exp_alerts: []}
      - alertname: WarplineRequestsFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: "bad answers 50% of requests with 429 or 5xx."}

  - name: bad data and cancels are not failures
    interval: 1m
    input_series:
      - series: 'warpline_jobs_total{job="warpline", device="cuda:0", instance="bad", outcome="succeeded"}'
        values: 0+90x20
      - series: 'warpline_jobs_total{job="warpline", device="cuda:0", instance="bad", outcome="timeout"}'
        values: 0+30x20
      - series: 'warpline_jobs_total{job="warpline", device="cuda:0", instance="good", outcome="invalid_data"}'
        values: 0+60x20
      - series: 'warpline_jobs_total{job="warpline", device="cuda:0", instance="good", outcome="cancelled"}'
        values: 0+60x20
    alert_rule_test:
      - {alertname: WarplineJobsFailing, eval_time: 9m, exp_alerts: []}
      - alertname: WarplineJobsFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, device: "cuda:0"}
            exp_annotations: {summary: "25% of the jobs on cuda:0 of bad fail or time out."}

  - name: a burst is not a backlog
    interval: 1m
    input_series:
      - series: 'warpline_device_waiting_jobs{job="warpline", device="cuda:0", instance="bad"}'
        values: 41x15
      - series: 'warpline_device_waiting_jobs{job="warpline", device="cuda:0", instance="good"}'
        values: 0x8 900x6
      - series: 'warpline_device_lanes{job="warpline", device="cuda:0", instance="bad"}'
        values: 4x15
      - series: 'warpline_device_lanes{job="warpline", device="cuda:0", instance="good"}'
        values: 4x15
    alert_rule_test:
      - {alertname: WarplineQueueLong, eval_time: 9m, exp_alerts: []}
      - alertname: WarplineQueueLong
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, device: "cuda:0", job: warpline}
            exp_annotations: {summary: "41 jobs wait for cuda:0 of bad."}

  - name: host memory
    interval: 1m
    input_series:
      - series: 'warpline_host_memory_used_bytes{job="warpline", instance="bad"}'
        values: 95x15
      - series: 'warpline_host_memory_used_bytes{job="warpline", instance="good"}'
        values: 85x15
      - series: 'warpline_host_memory_budget_bytes{job="warpline", instance="bad"}'
        values: 100x15
      - series: 'warpline_host_memory_budget_bytes{job="warpline", instance="good"}'
        values: 100x15
    alert_rule_test:
      - {alertname: WarplineHostMemoryNearlyFull, eval_time: 9m, exp_alerts: []}
      - alertname: WarplineHostMemoryNearlyFull
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, job: warpline}
            exp_annotations: {summary: "Bodies and replies nearly fill warpline.host-memory on bad."}

  - name: the data disk
    interval: 1m
    input_series:
      - series: 'disk_free_bytes{job="warpline", instance="bad"}'
        values: 5x10
      - series: 'disk_free_bytes{job="warpline", instance="good"}'
        values: 15x10
      - series: 'disk_total_bytes{job="warpline", instance="bad"}'
        values: 100x10
      - series: 'disk_total_bytes{job="warpline", instance="good"}'
        values: 100x10
    alert_rule_test:
      - {alertname: WarplineDiskNearlyFull, eval_time: 4m, exp_alerts: []}
      - alertname: WarplineDiskNearlyFull
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, job: warpline}
            exp_annotations: {summary: "The data disk of bad has 5% free."}

  - name: heat
    interval: 1m
    input_series:
      - series: 'DCGM_FI_DEV_GPU_TEMP{job="warpline", gpu="0", instance="bad"}'
        values: 88x10
      - series: 'DCGM_FI_DEV_GPU_TEMP{job="warpline", gpu="0", instance="good"}'
        values: 80x10
    alert_rule_test:
      - {alertname: WarplineGpuHot, eval_time: 4m, exp_alerts: []}
      - alertname: WarplineGpuHot
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, job: warpline, gpu: "0"}
            exp_annotations: {summary: "GPU 0 of bad is at 88 °C."}

  - name: a full budget is not a full card
    interval: 1m
    input_series:
      - series: 'DCGM_FI_DEV_FB_FREE{job="warpline", gpu="0", instance="bad"}'
        values: 800x15
      - series: 'DCGM_FI_DEV_FB_FREE{job="warpline", gpu="0", instance="good"}'
        values: 8000x15
      - series: 'DCGM_FI_DEV_FB_USED{job="warpline", gpu="0", instance="bad"}'
        values: 79200x15
      - series: 'DCGM_FI_DEV_FB_USED{job="warpline", gpu="0", instance="good"}'
        values: 72000x15
    alert_rule_test:
      - {alertname: WarplineGpuMemoryNearlyFull, eval_time: 9m, exp_alerts: []}
      - alertname: WarplineGpuMemoryNearlyFull
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, job: warpline, gpu: "0"}
            exp_annotations: {summary: "GPU 0 of bad has 1% of its memory free."}

  - name: no target at all is an outage too
    interval: 1m
    input_series:
      - series: 'up{job="warpline", instance="gone"}'
        values: 1 1 stale
    alert_rule_test:
      - {alertname: WarplineAbsent, eval_time: 3m, exp_alerts: []}
      - alertname: WarplineAbsent
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, job: warpline}
            exp_annotations: {summary: "warpline has no instance: no pod is running, or Prometheus has not found one."}

  - name: a short failover of the database passes
    interval: 1m
    input_series:
      - series: 'warpline_database_up{job="warpline", instance="bad"}'
        values: 1 0x5
      - series: 'warpline_database_up{job="warpline", instance="good"}'
        values: 1 1 1 0 1 1
    alert_rule_test:
      - {alertname: WarplineDatabaseDown, eval_time: 2m, exp_alerts: []}
      - alertname: WarplineDatabaseDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad, job: warpline}
            exp_annotations: {summary: "bad can't read its database, so it serves no stored tensor or background job."}

  - name: long polls are not slow requests
    interval: 1m
    input_series:
      - series: 'http_server_requests_seconds_bucket{job="warpline", instance="bad", uri="/v1/jobs", le="10.0"}'
        values: 0+90x20
      - series: 'http_server_requests_seconds_bucket{job="warpline", instance="bad", uri="/v1/jobs", le="30.0"}'
        values: 0+100x20
      - series: 'http_server_requests_seconds_bucket{job="warpline", instance="bad", uri="/v1/jobs", le="+Inf"}'
        values: 0+100x20
      - series: 'http_server_requests_seconds_bucket{job="warpline", instance="good", uri="/v1/jobs/{id}", le="30.0"}'
        values: 0+10x20
      - series: 'http_server_requests_seconds_bucket{job="warpline", instance="good", uri="/v1/jobs/{id}", le="+Inf"}'
        values: 0+100x20
    alert_rule_test:
      - {alertname: WarplineRequestsSlow, eval_time: 10m, exp_alerts: []}
      - alertname: WarplineRequestsSlow
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: "Over 5% of the requests to bad take over 10 s."}

  - name: a cluster's backlog gives one alert
    interval: 1m
    input_series:
      - series: 'warpline_background_oldest_queued_seconds{job="warpline", instance="first"}'
        values: 0+60x30
      - series: 'warpline_background_oldest_queued_seconds{job="warpline", instance="second"}'
        values: 0+60x30
    alert_rule_test:
      - {alertname: WarplineBacklogOld, eval_time: 18m, exp_alerts: []}
      - alertname: WarplineBacklogOld
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, job: warpline}
            exp_annotations: {summary: "A background job has been queued for 25m 0s."}

  - name: each tenant has a quota of its own
    interval: 1m
    input_series:
      - series: 'warpline_tenant_stored_bytes{job="warpline", tenant="bad"}'
        values: 95x10
      - series: 'warpline_tenant_stored_bytes{job="warpline", tenant="good"}'
        values: 85x10
      - series: 'warpline_tenant_quota_bytes{job="warpline", tenant="bad"}'
        values: 100x10
      - series: 'warpline_tenant_quota_bytes{job="warpline", tenant="good"}'
        values: 100x10
    alert_rule_test:
      - {alertname: WarplineQuotaNearlyFull, eval_time: 4m, exp_alerts: []}
      - alertname: WarplineQuotaNearlyFull
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, job: warpline, tenant: bad}
            exp_annotations: {summary: "The tenant bad holds 95% of its storage quota."}
