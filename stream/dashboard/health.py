"""How the pipeline is doing, as far as its store and its consumer groups show."""

import time
from collections.abc import Callable
from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import func, select

from stream.dashboard.views import moment
from stream.ranking import clock
from stream.settings import Settings
from stream.store.database import Store
from stream.store.history import deliveries
from stream.store.schema import AWAITS_EVIDENCE, DEFERRED
from stream.webhooks.courier import LONGEST_WAIT_SECONDS


class WebhookHealth(BaseModel):
    name: str
    waiting: int
    skipped: int
    failure: str | None


class StageHealth(BaseModel):
    name: str
    workers: int
    lag: int


class Health(BaseModel):
    problems: list[str]
    event_time: datetime | None
    last_arrival: datetime | None
    scored: int
    flagged: int
    dead_letters: int
    reviews: int
    alerts_deferred: int
    alerts_unpublished: int
    alerts_awaiting_evidence: int
    evidence_note: str | None
    webhooks: list[WebhookHealth]
    stages: list[StageHealth]


Stages = Callable[[], list[StageHealth] | str]
"""Each Kafka stage, or why they cannot be seen."""


def health(store: Store, settings: Settings, stages: Stages) -> Health:
    writer = store.writer()
    # A failing webhook is shown even if only the workers know its address.
    current = deliveries.c.webhook.in_([own.name for own in settings.webhooks]) | (
        deliveries.c.failed_at > time.time() - 2 * LONGEST_WAIT_SECONDS
    )
    with store.connection(writing=False) as connection:
        deferred, awaiting = (
            connection.execute(select(func.count()).where(own)).scalar_one() for own in (DEFERRED, AWAITS_EVIDENCE)
        )
        webhooks = [
            WebhookHealth(name=own.webhook, waiting=max(0, writer.last_alert - own.position), **own._asdict())
            for own in connection.execute(select(deliveries).where(current))
        ]
    seen = stages()
    problems = [seen] if isinstance(seen, str) else [f"No worker runs {own.name}." for own in seen if not own.workers]
    problems += [f"The webhook {own.name} is failing: {own.failure}." for own in webhooks if own.failure]
    return Health(
        problems=problems,
        event_time=moment(clock.now(writer) if writer.recent_times else None),
        last_arrival=moment(writer.last_arrival or None),
        scored=writer.scored,
        flagged=writer.flagged,
        dead_letters=writer.dead_letters,
        reviews=writer.last_review,
        alerts_deferred=deferred,
        alerts_unpublished=writer.last_alert - writer.last_published,
        alerts_awaiting_evidence=awaiting,
        evidence_note=writer.evidence_note if awaiting else None,
        webhooks=webhooks,
        stages=[] if isinstance(seen, str) else seen,
    )
