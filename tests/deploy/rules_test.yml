rule_files: [../../deploy/monitoring/rules.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'tocsin_ready{stage="features", instance="a"}', values: 0x30}
      - {series: 'tocsin_ready{stage="features", instance="b"}', values: 1x30}
      - {series: 'tocsin_ready{stage="detect"}', values: 1x30}
      - {series: 'tocsin_ready{stage="evidence"}', values: 1x30}
      - {series: 'tocsin_dead_letters_total{stage="read"}', values: 0+1x30}
      - {series: 'tocsin_dead_letters_total{stage="detect"}', values: 0x20 1x10}
      - {series: 'tocsin_records_total{stage="features"}', values: 0+1000x30}
    alert_rule_test:
      - eval_time: 25m
        alertname: TocsinStageDown
        exp_alerts:
          - exp_labels: {stage: rank, severity: page}
            exp_annotations: {summary: No worker is ready for rank. Its /readyz says why.}
      - {eval_time: 15m, alertname: TocsinDeadLetters, exp_alerts: []}
      - eval_time: 25m
        alertname: TocsinDeadLetters
        exp_alerts:
          - exp_labels: {stage: detect, severity: ticket}
            exp_annotations: {summary: "Valid events failed in detect. Fix the cause, then run tocsin redrive."}
      - {eval_time: 25m, alertname: TocsinBadInput, exp_alerts: []}
