"""The one place that decides what becomes an alert, and when an alert is told again."""

from dataclasses import dataclass
from datetime import UTC, datetime

from retrieval.records import Finding, Match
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
        if flagging_match(narrative):
            return "Opened because it matches a fact-check."
        if narrative.authors >= self.authors:
            return f"Opened when {narrative.authors} authors had posted it (a post without an author counts as one)."
        if narrative.reach >= self.reach:
            return f"Opened when it had reached {narrative.reach:,} reposts, likes and replies."
        if narrative.propagation >= self.propagation:
            return f"Opened because it is predicted to spread further than {narrative.propagation:.0%} of posts."
        return None


def flagging_match(narrative: NarrativeRow) -> Match | None:
    """Where checkers disagree, the classifier may have flagged the posts on its own."""
    matches = _matches(narrative)
    disputed = {match.claim for match in matches if match.rating == "true"}
    return next((match for match in matches if match.flags and match.claim not in disputed), None)


def alert_id(narrative: NarrativeRow) -> str:
    return f"alert-{narrative.id}"


def review(
    narrative: NarrativeRow, rule: AlertRule, time: float, note: str, *, claim_withdrawn: bool
) -> AlertEvent | None:
    """The event that a change to the narrative calls for. Slow growth waits for `bring_up_to_date`.

    An alert stands exactly while its rule holds, so the order of events cannot decide whether it does.
    `note` says why it has no evidence, if it has none.
    """
    cause = rule.cause(narrative)
    if not narrative.alert_open:
        if cause is None:
            return None
        narrative.alert_open, narrative.alert_cause, narrative.alert_size = True, cause, _size(narrative)
        return _event(narrative, "opened", time, note)
    if cause is None:
        narrative.alert_open = False
        narrative.alert_cause = (
            "After deletes, edits or a change of fact-checks, too little of it is left for an alert."
        )
        return _event(narrative, "retracted", time, note)
    if _size(narrative) >= _ESCALATION_FACTOR * narrative.alert_size:
        narrative.alert_size = _size(narrative)
        return _event(narrative, "escalated", time, note)
    if claim_withdrawn:
        return _event(narrative, "updated", time, note)
    narrative.alert_outdated = True
    return None


def lapse(narrative: NarrativeRow, rule: AlertRule) -> None:
    """Closes, without an event, an alert whose posts have expired: it was not wrong, only old."""
    if rule.cause(narrative) is None:
        narrative.alert_open = narrative.alert_outdated = False


def bring_up_to_date(narrative: NarrativeRow, time: float, note: str) -> AlertEvent:
    return _event(narrative, "updated", time, note)


def _matches(narrative: NarrativeRow) -> list[Match]:
    return [Match(**match) for match in narrative.matches or []]


def _size(narrative: NarrativeRow) -> int:
    return narrative.post_count + narrative.reach


def _event(narrative: NarrativeRow, status: AlertStatus, time: float, note: str) -> AlertEvent:
    finding = Finding(**narrative.finding) if narrative.finding else None
    on_evidence = [finding.reason if finding else note] if narrative.alert_open else []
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
        reasons=[narrative.alert_cause, *narrative.reasons, *on_evidence],
        matches=_matches(narrative),
        **(finding.model_dump(exclude={"reason"}) if finding else {}),
        model=narrative.model,
    )
