# For `promtool test rules`. A check with no exp_alerts expects silence.
rule_files: [../../deploy/monitoring/rules.yaml]
evaluation_interval: 1m
tests:
  - name: a blind camera alerts, and one that drops out for a minute does not
    interval: 1m
    input_series:
      - {series: 'fishway_camera_healthy{site="weir", camera="blind"}', values: 1x4 0x15}
      - {series: 'fishway_camera_healthy{site="weir", camera="blink"}', values: 1x4 0 1x14}
    alert_rule_test:
      - {alertname: FishwayCameraBlind, eval_time: 6m}
      - alertname: FishwayCameraBlind
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, site: weir, camera: blind}
            exp_annotations:
              summary: weir/blind gives no picture in which fish can be counted.
              runbook: docs/monitoring.md#fishwaycamerablind

  - name: a camera that is mostly blind alerts, though it keeps coming back
    interval: 1m
    input_series:
      - {series: 'fishway_camera_healthy{site="weir", camera="loose"}', values: 0 0 0 1 0 0 0 1 0 0 0 1}
    alert_rule_test:
      - alertname: FishwayCameraBlind
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: critical, site: weir, camera: loose}
            exp_annotations:
              summary: weir/loose gives no picture in which fish can be counted.
              runbook: docs/monitoring.md#fishwaycamerablind

  - name: lag alerts while it grows, and not while it is caught up
    interval: 1m
    input_series:
      - {series: 'fishway_lag_seconds{site="weir", camera="growing"}', values: 0+20x20}
      - {series: 'fishway_lag_seconds{site="weir", camera="shrinking"}', values: 3000-100x20}
      - {series: 'fishway_lag_seconds{site="weir", camera="usual"}', values: 2x20}
    alert_rule_test:
      - {alertname: FishwayLagGrowing, eval_time: 5m}
      - alertname: FishwayLagGrowing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, site: weir, camera: growing}
            exp_annotations:
              summary: weir/growing is over a minute behind, and is not catching up.
              runbook: docs/monitoring.md#fishwaylaggrowing

  - name: only uncounted footage fills a spool
    interval: 1m
    input_series:
      - {series: 'fishway_spool_uncounted_bytes{site="weir", camera="filling"}', values: 0+50x20}
      - {series: 'fishway_spool_limit_bytes{site="weir", camera="filling"}', values: 1000x20}
      - {series: 'fishway_spool_uncounted_bytes{site="weir", camera="counted"}', values: 10x20}
      - {series: 'fishway_spool_bytes{site="weir", camera="counted"}', values: 1000x20}
      - {series: 'fishway_spool_limit_bytes{site="weir", camera="counted"}', values: 1000x20}
    alert_rule_test:
      - {alertname: FishwaySpoolFilling, eval_time: 10m}
      - alertname: FishwaySpoolFilling
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: critical, site: weir, camera: filling}
            exp_annotations:
              summary: The spool of weir/filling is over half full of uncounted footage.
              runbook: docs/monitoring.md#fishwayspoolfilling

  - name: an outbox is stuck when the ledger stands still, not when fish keep coming
    interval: 1m
    input_series:
      - {series: 'fishway_outbox_passages{site="weir", camera="stuck"}', values: 3x20}
      - {series: 'fishway_counted_until_seconds{site="weir", camera="stuck"}', values: 0+60x5 300x15}
      - {series: 'fishway_outbox_passages{site="weir", camera="busy"}', values: 3x20}
      - {series: 'fishway_outbox_seconds{site="weir", camera="busy"}', values: 4x20}
      - {series: 'fishway_counted_until_seconds{site="weir", camera="busy"}', values: 0+60x20}
    alert_rule_test:
      - {alertname: FishwayOutboxStuck, eval_time: 6m}
      - alertname: FishwayOutboxStuck
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, site: weir, camera: stuck}
            exp_annotations:
              summary: The counts of weir/stuck are not reaching the ledger.
              runbook: docs/monitoring.md#fishwayoutboxstuck

  - name: an outbox with time and no fish is stuck too, while results is away
    interval: 1m
    input_series:
      - {series: 'fishway_outbox_passages{site="weir", camera="empty"}', values: 0x20}
      - {series: 'fishway_outbox_seconds{site="weir", camera="empty"}', values: 0+60x20}
    alert_rule_test:
      - alertname: FishwayOutboxStuck
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, site: weir, camera: empty}
            exp_annotations:
              summary: The counts of weir/empty are not reaching the ledger.
              runbook: docs/monitoring.md#fishwayoutboxstuck

  - name: a stage on the CPU alerts unless it was told to use it
    interval: 1m
    input_series:
      - {series: 'fishway_stage_device{stage="detector", instance="a", device="cpu", wanted="auto"}', values: 1x5}
      - {series: 'fishway_stage_device{stage="detector", instance="b", device="cuda", wanted="auto"}', values: 1x5}
      - {series: 'fishway_stage_device{stage="embedder", instance="c", device="cpu", wanted="cpu"}', values: 1x5}
    alert_rule_test:
      - alertname: FishwayGpuStageOnCpu
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning, stage: detector, instance: a}
            exp_annotations:
              summary: The detector at a runs on the CPU.
              runbook: docs/monitoring.md#fishwaygpustageoncpu

  - name: a camera that vanishes alerts, and one that moves to another pod does not
    interval: 1m
    input_series:
      - {series: 'fishway_camera_healthy{site="weir", camera="gone"}', values: 1x4 stale}
      - {series: 'fishway_camera_healthy{site="weir", camera="moved", instance="a"}', values: 1x4 stale}
      - {series: 'fishway_camera_healthy{site="weir", camera="moved", instance="b"}', values: _x6 1x14}
    alert_rule_test:
      - {alertname: FishwayCameraMissing, eval_time: 8m}
      - alertname: FishwayCameraMissing
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, site: weir, camera: gone}
            exp_annotations:
              summary: No ingest is recording weir/gone.
              runbook: docs/monitoring.md#fishwaycameramissing

  - name: a service is down when no replica answers
    interval: 1m
    input_series:
      - {series: 'up{job="fishway", service="tracker", instance="a"}', values: 1x4 stale}
      - {series: 'up{job="fishway", service="detector", instance="b"}', values: 0x20}
      - {series: 'up{job="fishway", service="detector", instance="c"}', values: 1x20}
    alert_rule_test:
      - {alertname: FishwayServiceDown, eval_time: 6m}
      - alertname: FishwayServiceDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, service: tracker}
            exp_annotations:
              summary: No replica of tracker answers.
              runbook: docs/monitoring.md#fishwayservicedown

  - name: the ledger is down when no replica can read it
    interval: 1m
    input_series:
      - {series: 'fishway_ledger_up{instance="a"}', values: 0x20}
      - {series: 'fishway_ledger_up{instance="b"}', values: 1x9 0x10}
    alert_rule_test:
      - {alertname: FishwayLedgerDown, eval_time: 8m}
      - alertname: FishwayLedgerDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Results cannot read the ledger.
              runbook: docs/monitoring.md#fishwayledgerdown

  - name: a certificate that ends within two weeks is named by its service
    interval: 1m
    input_series:
      - {series: 'fishway_certificate_expiry_seconds{service="tracker"}', values: 1000000x20}
      - {series: 'fishway_certificate_expiry_seconds{service="results"}', values: 2000000x20}
    alert_rule_test:
      - alertname: FishwayCertificateExpiring
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, service: tracker}
            exp_annotations:
              summary: The certificate that tracker started with ends within two weeks.
              runbook: docs/monitoring.md#fishwaycertificateexpiring

  - name: a second results replica, or a counted archive, adds no live fish
    interval: 1m
    input_series:
      - {series: 'fishway_passages_total{site="weir", camera="a", direction="up", species="unknown", footage="live", instance="1"}', values: 7x2}
      - {series: 'fishway_passages_total{site="weir", camera="a", direction="up", species="unknown", footage="live", instance="2"}', values: 7x2}
      - {series: 'fishway_passages_total{site="weir", camera="a", direction="up", species="unknown", footage="recorded"}', values: 900x2}
    promql_expr_test:
      - expr: sum(camera:fishway_passages:sum)
        eval_time: 1m
        exp_samples: [{labels: "{}", value: 7}]
