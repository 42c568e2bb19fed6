groups:
  - name: tocsin
    rules:
      - alert: TocsinStageDown
        expr: >-
          max by (stage) (tocsin_ready) == 0
          or absent(tocsin_ready{stage="features"})
          or absent(tocsin_ready{stage="detect"})
          or absent(tocsin_ready{stage="rank"})
          or absent(tocsin_ready{stage="evidence"})
        for: 3m
        labels: {severity: page}
        annotations:
          summary: "No worker is ready for {{ $labels.stage }}. Its /readyz says why."
      - alert: TocsinFallingBehind
        expr: histogram_quantile(0.9, sum by (stage, le) (rate(tocsin_latency_seconds_bucket[5m]))) > 60
        for: 10m
        labels: {severity: page}
        annotations:
          summary: "Messages wait over a minute for {{ $labels.stage }}. Add workers to the last stage that lags."
      - alert: TocsinDeadLetters
        expr: sum by (stage) (increase(tocsin_dead_letters_total{stage!="read"}[10m])) > 0
        labels: {severity: ticket}
        annotations:
          summary: "Valid events failed in {{ $labels.stage }}. Fix the cause, then run tocsin redrive."
      - alert: TocsinBadInput
        expr: >-
          sum(rate(tocsin_dead_letters_total{stage="read"}[10m]))
          / sum(rate(tocsin_records_total{stage="features"}[10m])) > 0.01
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: Over 1% of input is not valid. The dead letters give the cause.
      - alert: TocsinFlaggingMore
        expr: >-
          sum(rate(tocsin_scores_total{flagged="true"}[30m])) / sum(rate(tocsin_scores_total[30m]))
          > 0.01 + 3 * sum(rate(tocsin_scores_total{flagged="true"}[1d])) / sum(rate(tocsin_scores_total[1d]))
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: The share flagged is over three times the day's. It may be a flood, a new topic or a new model.
      - alert: TocsinWebhookFailing
        expr: max by (webhook) (tocsin_webhook_failing) == 1
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "Alerts are waiting for the webhook {{ $labels.webhook }}"
