"""The one place that decides when an alert opens and closes, and when it is told again."""

from datetime import UTC, datetime

from retrieval.records import Finding, Match
from stream.ranking import budget
from stream.ranking.policy import Policy
from stream.ranking.priority import priority, priority_parts, signals
from stream.records.outputs import AlertEvent, AlertStatus, Examination
from stream.store.ledger import Ledger
from stream.store.schema import DEFERRED, NarrativeRow, narratives

_PREFIX = "alert-"
_TOO_LITTLE = "After deletes, edits, an undone review or a change of fact-checks, it no longer meets the rule."


def alert_id(narrative: NarrativeRow) -> str:
    return f"{_PREFIX}{narrative.id}"


def narrative_id_of(alert: str) -> str:
    return alert.removeprefix(_PREFIX)


def reconsider(ledger: Ledger, narrative: NarrativeRow, policy: Policy, time: float, *, pressing: bool) -> None:
    """Records the event that a change calls for. A change that is not pressing waits for the next event.

    Budget aside, an alert stands exactly while its rule holds, so the order of events cannot decide whether it does.
    """
    cause = policy.cause(narrative)
    if not narrative.alert_open:
        # What a reviewer does is never held back.
        narrative.alert_deferred = bool(cause and policy.settings.alerts_per_hour and narrative.decided_at is None)
        ledger.writer.any_deferred |= narrative.alert_deferred
        if cause and not narrative.alert_deferred:
            open_alert(ledger, narrative, policy, time)
    elif cause is None:
        narrative.alert_open = False
        narrative.alert_cause = "A reviewer dismissed it." if narrative.decision == "dismiss" else _TOO_LITTLE
        announce(ledger, narrative, "retracted", time)
    elif policy.level(_size(narrative)) > policy.level(narrative.alert_size):
        narrative.alert_size = _size(narrative)
        announce(ledger, narrative, "escalated", time)
    elif pressing:
        announce(ledger, narrative, "updated", time)
    else:
        narrative.alert_outdated = True


def release_deferred(ledger: Ledger, policy: Policy, time: float, *, regardless: bool = False) -> list[NarrativeRow]:
    """Opens as many of the waiting alerts as the budget allows, the highest priority first."""
    if not ledger.writer.any_deferred:
        return []
    per_hour = None if regardless else policy.settings.alerts_per_hour
    room = None if per_hour is None else budget.room(ledger.writer, per_hour, time)
    if room == 0:
        return []
    released = ledger.narratives.where(DEFERRED, order=[narratives.c.standing.desc(), narratives.c.id], limit=room)
    ledger.writer.any_deferred = len(released) == room
    ledger.writer.budget_spent += len(released)
    for narrative in released:
        open_alert(ledger, narrative, policy, time)
    return released


def open_alert(ledger: Ledger, narrative: NarrativeRow, policy: Policy, time: float) -> None:
    # The policy may have changed while it waited.
    narrative.alert_deferred, cause = False, policy.cause(narrative)
    if cause:
        narrative.alert_open, narrative.alert_cause, narrative.alert_size = True, cause, _size(narrative)
        announce(ledger, narrative, "opened", time)


def close_merged(ledger: Ledger, narrative: NarrativeRow, into: NarrativeRow, time: float) -> None:
    was_open, narrative.merged_into = narrative.alert_open, into.id
    narrative.alert_open = narrative.alert_deferred = narrative.alert_outdated = False
    if was_open:
        narrative.alert_cause = f"It makes the same claim as {alert_id(into)}, which now has its posts."
        announce(ledger, narrative, "merged", time)


def lapse(narrative: NarrativeRow, policy: Policy) -> None:
    """Closes, without an event, an alert whose posts have expired: it was not wrong, only old."""
    if policy.cause(narrative) is None:
        narrative.alert_open = narrative.alert_outdated = False


def announce(ledger: Ledger, narrative: NarrativeRow, status: AlertStatus, time: float) -> None:
    finding = Finding(**narrative.finding) if narrative.finding else None
    on_evidence = [finding.reason if finding else ledger.writer.evidence_note] if narrative.alert_open else []
    narrative.alert_revision += 1
    narrative.alert_outdated = False
    event = AlertEvent(
        event_id=f"{alert_id(narrative)}-{narrative.alert_revision}",
        alert_id=alert_id(narrative),
        revision=narrative.alert_revision,
        status=status,
        merged_into=narrative.merged_into and f"{_PREFIX}{narrative.merged_into}",
        as_of=datetime.fromtimestamp(time, UTC),
        claim=narrative.claim,
        post_ids=narrative.post_ids,
        post_count=narrative.post_count,
        reach=narrative.reach,
        priority=round(priority(narrative, time), 4),
        priority_parts=priority_parts(narrative, time),
        signals=signals(narrative),
        replies=narrative.stances or {},
        decision=narrative.decision,
        reasons=[narrative.alert_cause, *narrative.reasons, *on_evidence],
        matches=[Match(**match) for match in narrative.matches or []],
        **(finding.model_dump(exclude={"reason"}) if finding else {}),
        examination=Examination(**narrative.examination) if narrative.examination else None,
        model=narrative.model,
    )
    narrative.alert_position = ledger.record_alert(event)


def _size(narrative: NarrativeRow) -> int:
    return narrative.post_count + narrative.reach
