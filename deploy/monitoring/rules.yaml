groups:
  - name: fishway-counts
    rules:
      # Every results replica reports the whole ledger, so adding them would count each fish several times.
      - record: species:fishway_passages:max
        expr: max by (site, camera, species, direction) (fishway_passages_total{footage="live"})
      - record: camera:fishway_passages:sum
        expr: sum by (site, camera, direction) (species:fishway_passages:max)
      - record: camera:fishway_spool_uncounted:ratio
        expr: max by (site, camera) (fishway_spool_uncounted_bytes / fishway_spool_limit_bytes)

  - name: fishway-alerts
    rules:
      - alert: FishwayCameraBlind
        # The mean also catches a camera that comes and goes.
        expr: max by (site, camera) (avg_over_time(fishway_camera_healthy[5m]) and fishway_camera_healthy) < 0.5
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.site }}/{{ $labels.camera }} gives no picture in which fish can be counted."
          runbook: docs/monitoring.md#fishwaycamerablind

      - alert: FishwayLagGrowing
        expr: max by (site, camera) (fishway_lag_seconds > 60 and deriv(fishway_lag_seconds[5m]) > -0.01)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.site }}/{{ $labels.camera }} is over a minute behind, and is not catching up."
          runbook: docs/monitoring.md#fishwaylaggrowing

      - alert: FishwaySpoolFilling
        expr: camera:fishway_spool_uncounted:ratio > 0.5
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The spool of {{ $labels.site }}/{{ $labels.camera }} is over half full of uncounted footage."
          runbook: docs/monitoring.md#fishwayspoolfilling

      - alert: FishwayOutboxStuck
        # Passages wait for a moment as a matter of course, and a stalled tracker's seconds stop rising.
        expr: |
          max by (site, camera) (fishway_outbox_seconds > 60 or fishway_outbox_passages > 0)
          unless max by (site, camera) (delta(fishway_counted_until_seconds[2m])) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "The counts of {{ $labels.site }}/{{ $labels.camera }} are not reaching the ledger."
          runbook: docs/monitoring.md#fishwayoutboxstuck

      - alert: FishwayGpuStageOnCpu
        expr: max by (stage, instance) (fishway_stage_device{device="cpu", wanted!="cpu"}) == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.stage }} at {{ $labels.instance }} runs on the CPU."
          runbook: docs/monitoring.md#fishwaygpustageoncpu

      - alert: FishwayCameraMissing
        expr: |
          max by (site, camera) (present_over_time(fishway_camera_healthy[1d]))
          unless max by (site, camera) (fishway_camera_healthy)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No ingest is recording {{ $labels.site }}/{{ $labels.camera }}."
          runbook: docs/monitoring.md#fishwaycameramissing

      - alert: FishwayServiceDown
        # A service with no ready pod leaves DNS, and so has no `up` at all.
        expr: |
          max by (service) (present_over_time(up{job="fishway"}[1d]))
          unless max by (service) (up{job="fishway"}) == 1
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "No replica of {{ $labels.service }} answers."
          runbook: docs/monitoring.md#fishwayservicedown

      - alert: FishwayLedgerDown
        expr: max(fishway_ledger_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Results cannot read the ledger.
          runbook: docs/monitoring.md#fishwayledgerdown

      - alert: FishwayCertificateExpiring
        expr: min by (service) (fishway_certificate_expiry_seconds) - time() < 14 * 86400
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The certificate that {{ $labels.service }} started with ends within two weeks."
          runbook: docs/monitoring.md#fishwaycertificateexpiring
