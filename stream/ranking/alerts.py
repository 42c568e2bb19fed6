"""The one place that decides what becomes an alert, and when an alert is told again."""

from dataclasses import dataclass
from datetime import UTC, datetime

from stream.ranking.priority import priority, priority_parts
from stream.records.outputs import AlertEvent, AlertStatus
from stream.store.schema import NarrativeRow

# An alert escalates each time that its posts and responses grow this many times over.
_ESCALATION_FACTOR = 10


@dataclass(frozen=True)
class AlertRule:
    authors: int
    reach: int
    propagation: float

    def cause(self, narrative: NarrativeRow) -> str | None:
        if narrative.authors >= self.authors:
            return f"Opened when {narrative.authors} authors had posted it (a post without an author counts as one)."
        if narrative.reach >= self.reach:
            return f"Opened when it had reached {narrative.reach:,} reposts, likes and replies."
        if narrative.propagation >= self.propagation:
            return f"Opened because it is predicted to spread further than {narrative.propagation:.0%} of posts."
        return None


def alert_id(narrative: NarrativeRow) -> str:
    return f"alert-{narrative.id}"


def review(narrative: NarrativeRow, rule: AlertRule, time: float, *, claim_withdrawn: bool) -> AlertEvent | None:
    """The event that a change to the narrative calls for. Slow growth waits for `bring_up_to_date`.

    An alert stands exactly while its rule holds, so the order of events cannot decide whether it does.
    """
    cause = rule.cause(narrative)
    if not narrative.alert_open:
        if cause is None:
            return None
        narrative.alert_open, narrative.alert_cause, narrative.alert_size = True, cause, _size(narrative)
        return _event(narrative, "opened", time)
    if cause is None:
        narrative.alert_open = False
        narrative.alert_cause = "After deletes or edits, too little of it is left for an alert."
        return _event(narrative, "retracted", time)
    if _size(narrative) >= _ESCALATION_FACTOR * narrative.alert_size:
        narrative.alert_size = _size(narrative)
        return _event(narrative, "escalated", time)
    if claim_withdrawn:
        return _event(narrative, "updated", time)
    narrative.alert_outdated = True
    return None


def lapse(narrative: NarrativeRow, rule: AlertRule) -> None:
    """Closes, without an event, an alert whose posts have expired: it was not wrong, only old."""
    if rule.cause(narrative) is None:
        narrative.alert_open = narrative.alert_outdated = False


def bring_up_to_date(narrative: NarrativeRow, time: float) -> AlertEvent:
    return _event(narrative, "updated", time)


def _size(narrative: NarrativeRow) -> int:
    return narrative.post_count + narrative.reach


def _event(narrative: NarrativeRow, status: AlertStatus, time: float) -> AlertEvent:
    narrative.alert_revision += 1
    narrative.alert_outdated = False
    return AlertEvent(
        event_id=f"{alert_id(narrative)}-{narrative.alert_revision}",
        alert_id=alert_id(narrative),
        revision=narrative.alert_revision,
        status=status,
        as_of=datetime.fromtimestamp(time, UTC),
        claim=narrative.claim,
        post_ids=narrative.post_ids,
        post_count=narrative.post_count,
        reach=narrative.reach,
        priority=round(priority(narrative, time), 4),
        priority_parts=priority_parts(narrative, time),
        reasons=[narrative.alert_cause, *narrative.reasons],
        model=narrative.model,
    )
