"""The evidence stage. The store is its queue: the alerts that stand and lack a verdict or a fresh examination."""

from collections.abc import Callable, Sequence
from functools import cache
from math import inf
from typing import TYPE_CHECKING

import structlog
from sqlalchemy import func, select

from detectors.errors import ModelError, first_line
from retrieval.errors import NoIndexError, SearchError
from retrieval.index.interface import Index
from retrieval.records import Finding
from stream.ranking import alerts, clock
from stream.ranking.policy import flagging_match
from stream.ranking.velocity import HOUR
from stream.stages import examination
from stream.stages.examination import Case, Examinations
from stream.stages.isolation import each_or
from stream.store import schema
from stream.store.database import Store
from stream.store.schema import NarrativeRow, WriterRow

if TYPE_CHECKING:
    from retrieval.evidence.verifier import Verifier

log = structlog.get_logger()

_ALERTS_A_ROUND = 8
_OVER_BUDGET = "No evidence yet: this hour's `evidence_per_hour` is spent."


class EvidenceStage:
    """It holds the store's lock only to write results, so it never delays an alert."""

    def __init__(
        self,
        store: Store,
        index: Index,
        load_verifier: Callable[[], "Verifier"],
        per_hour: int,
        examinations: Examinations | None = None,
    ) -> None:
        self._store, self._index, self._verifier, self._per_hour = store, index, cache(load_verifier), per_hour
        self._examinations, self._failed_in_hour = examinations, -inf
        self.note = schema.EVIDENCE_TO_COME
        """Why alerts without a verdict have none."""
        self.in_outage = False
        """The last round failed, and the next may take as long to."""

    def run_round(self, *, last: bool = False) -> bool:
        """Gives the most urgent alerts their verdicts and examinations, in `updated` events. True if it gave any.

        After the `last` event no more comments will come, so no examination waits for them.
        """
        writer, self.in_outage = self._store.writer(), False
        findings = self._find(min(_ALERTS_A_ROUND, self._per_hour - _spent(writer)))
        # Half the budget is kept for new alerts, however busy the threads of old ones are.
        more = min(_ALERTS_A_ROUND, (self._per_hour + 1) // 2 - _spent(writer)) - len(findings)
        cases = self._examine(findings, more, inf if last else clock.now(writer), budget_hour(writer))
        if findings or cases or self.note != writer.evidence_note:
            self._record(findings, cases)
        return bool(findings or cases)

    def waiting(self) -> int:
        with self._store.connection(writing=False) as connection:
            return int(connection.execute(select(func.count()).where(schema.AWAITS_EVIDENCE)).scalar_one())

    def _most_urgent(self, count: int) -> list[NarrativeRow]:
        waiting = select(schema.narratives).where(schema.AWAITS_EVIDENCE)
        order = (schema.narratives.c.standing.desc(), schema.narratives.c.id.desc())
        with self._store.connection(writing=False) as connection:
            return [NarrativeRow(*row) for row in connection.execute(waiting.order_by(*order).limit(count))]

    def _find(self, allowed: int) -> dict[str, Finding]:
        findings = {}
        try:
            if self._index.live_generation() is None:
                raise NoIndexError
            if allowed > 0 and (due := self._most_urgent(allowed)):
                found = each_or("evidence", self._verifier().verify, list(map(_subject, due)), _unchecked)
                findings = dict(zip((narrative.id for narrative in due), found, strict=True))
            self.note = schema.EVIDENCE_TO_COME if allowed > 0 else _OVER_BUDGET
        except NoIndexError as error:
            self.note = f"No evidence: {error}."
        except (SearchError, ModelError, OSError) as error:
            # Alerts reach people who should not see a server's address.
            note = f"No evidence yet: {'the index' if isinstance(error, SearchError) else 'a model'} is not available."
            if note != self.note:
                log.warning("alerts go out without evidence for now", cause=str(error))
            self.note, self.in_outage = note, True
        return findings

    def _examine(self, findings: dict[str, Finding], more: int, now: float, hour: int) -> list[Case]:
        """After a failure it rests until the next hour, so that verdicts do not wait on one download after another."""
        try:
            return self._examinations(findings, more, now) if self._examinations and hour > self._failed_in_hour else []
        except (ModelError, OSError) as error:
            log.warning("alerts go out without an examination for this hour", cause=str(error))
            self._failed_in_hour = hour
            return []

    def _record(self, findings: dict[str, Finding], cases: Sequence[Case]) -> None:
        with self._store.transaction() as ledger:
            writer, changed = ledger.writer, []
            spent = len(findings.keys() | {case.narrative.id for case in cases if case.examination})
            writer.evidence_spent, writer.evidence_hour = _spent(writer) + spent, budget_hour(writer)
            writer.evidence_note = self.note
            for narrative_id, finding in findings.items():
                narrative = ledger.narratives.get(narrative_id)
                # It may have been retracted meanwhile, or checked by a worker that has just lost its turn.
                if narrative.alert_open and narrative.finding is None:
                    narrative.finding, narrative.examination_due = finding.model_dump(), True
                    changed.append(narrative_id)
            changed += [case.narrative.id for case in cases if examination.record(ledger, case, clock.now(writer))]
            for narrative in map(ledger.narratives.get, dict.fromkeys(changed)):
                if narrative.alert_open:
                    alerts.announce(ledger, narrative, "updated", clock.now(writer))


def _unchecked(_: str, error: Exception) -> Finding:
    """One claim that cannot be checked must not stay at the head of the queue."""
    return Finding(verdict="not_enough_evidence", reason=f"It could not be checked: {first_line(error)}")


def budget_hour(writer: WriterRow) -> int:
    return int((writer.clock or 0) // HOUR)


def _spent(writer: WriterRow) -> int:
    return writer.evidence_spent if writer.evidence_hour == budget_hour(writer) else 0


def _subject(narrative: NarrativeRow) -> str:
    """A fact-checker has already put the claim plainly."""
    check = flagging_match(narrative)
    return narrative.decided_claim or (check.claim if check and not check.alert_id else narrative.claim)
