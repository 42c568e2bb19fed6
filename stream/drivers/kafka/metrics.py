"""The worker's Prometheus metrics."""

from collections.abc import Sequence

from prometheus_client import Counter, Gauge, Histogram

from stream.records.outputs import AlertEvent, DeadLetter, Published, Score

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 3600)

RECORDS = Counter("tocsin_records", "Records that a stage has finished.", ["stage"])
BATCH_RECORDS = Histogram("tocsin_batch_records", "Records in a batch.", ["stage"], buckets=[4**n for n in range(8)])
BATCH_SECONDS = Histogram("tocsin_batch_seconds", "Time to process and publish a batch.", ["stage"], buckets=_SECONDS)
LATENCY = Histogram(
    "tocsin_latency_seconds", "Age of a batch's oldest message when its results are out.", ["stage"], buckets=_SECONDS
)
LAG = Gauge("tocsin_lag_messages", "Messages that a stage's consumer group has yet to finish.", ["stage"])
READY = Gauge("tocsin_ready", "1 while a stage of this worker is ready.", ["stage"])
AWAITING_EVIDENCE = Gauge("tocsin_alerts_awaiting_evidence", "Alerts that stand and have no verdict.")
WEBHOOK_FAILING = Gauge("tocsin_webhook_failing", "1 while deliveries to a webhook fail.", ["webhook"])
SCORES = Counter("tocsin_scores", "Scores published.", ["flagged"])
ALERT_EVENTS = Counter("tocsin_alert_events", "Alert events published.", ["status"])
DEAD_LETTERS = Counter("tocsin_dead_letters", "Dead letters published.", ["stage"])

# A series that appears only with its first event shows no increase for it.
for _stage in ("read", "features", "detect", "rank"):
    DEAD_LETTERS.labels(_stage)


def count_published(records: Sequence[Published]) -> None:
    flags = [record.flagged for record in records if type(record) is Score]
    if flags:
        SCORES.labels("true").inc(sum(flags))
        SCORES.labels("false").inc(len(flags) - sum(flags))
    for record in records:
        if type(record) is AlertEvent:
            ALERT_EVENTS.labels(record.status).inc()
        elif type(record) is DeadLetter:
            DEAD_LETTERS.labels(record.stage).inc()
