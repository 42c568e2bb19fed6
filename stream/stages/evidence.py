"""The evidence stage. The store is its queue: the alerts that stand and have no verdict."""

from collections.abc import Callable, Sequence
from functools import cache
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

    def __init__(self, store: Store, index: Index, load_verifier: Callable[[], "Verifier"], per_hour: int) -> None:
        self._store, self._index, self._verifier, self._per_hour = store, index, cache(load_verifier), per_hour
        self.note = schema.EVIDENCE_TO_COME
        """Why alerts without a verdict have none."""
        self.in_outage = False
        """The last round failed, and the next may take as long to."""

    def run_round(self) -> bool:
        """Gives the most urgent alerts their verdicts, in `updated` events. True if it gave any."""
        writer, findings = self._store.writer(), {}
        allowed = min(_ALERTS_A_ROUND, self._per_hour - _spent(writer))
        self.in_outage = False
        try:
            if self._index.live_generation() is None:
                raise NoIndexError
            if allowed > 0 and (due := self._most_urgent(allowed)):
                subjects = [_subject(narrative) for narrative in due]
                findings = dict(zip((narrative.id for narrative in due), self._verify(subjects), strict=True))
            self.note = schema.EVIDENCE_TO_COME if allowed > 0 else _OVER_BUDGET
        except NoIndexError as error:
            self.note = f"No evidence: {error}."
        except (SearchError, ModelError, OSError) as error:
            # Alerts reach people who should not see a server's address.
            note = f"No evidence yet: {'the index' if isinstance(error, SearchError) else 'a model'} is not available."
            if note != self.note:
                log.warning("alerts go out without evidence for now", cause=str(error))
            self.note, self.in_outage = note, True
        if findings or self.note != writer.evidence_note:
            self._record(findings)
        return bool(findings)

    def waiting(self) -> int:
        with self._store.connection(writing=False) as connection:
            return int(connection.execute(select(func.count()).where(schema.AWAITS_EVIDENCE)).scalar_one())

    def _most_urgent(self, count: int) -> list[NarrativeRow]:
        waiting = select(schema.narratives).where(schema.AWAITS_EVIDENCE)
        order = (schema.narratives.c.standing.desc(), schema.narratives.c.id.desc())
        with self._store.connection(writing=False) as connection:
            return [NarrativeRow(*row) for row in connection.execute(waiting.order_by(*order).limit(count))]

    def _verify(self, texts: Sequence[str]) -> list[Finding]:
        verifier = self._verifier()
        try:
            return verifier.verify(texts)
        except (SearchError, ModelError, OSError, MemoryError):
            raise
        # One claim that cannot be checked must not stay at the head of the queue.
        except Exception as error:
            if len(texts) > 1:
                return [finding for text in texts for finding in self._verify([text])]
            log.exception("a claim could not be checked")
            return [Finding(verdict="not_enough_evidence", reason=f"It could not be checked: {first_line(error)}")]

    def _record(self, findings: dict[str, Finding]) -> None:
        with self._store.transaction() as ledger:
            writer = ledger.writer
            writer.evidence_spent, writer.evidence_hour = _spent(writer) + len(findings), budget_hour(writer)
            writer.evidence_note = self.note
            for narrative_id, finding in findings.items():
                narrative = ledger.narratives.get(narrative_id)
                # It may have been retracted meanwhile, or checked by a worker that has just lost its turn.
                if narrative.alert_open and narrative.finding is None:
                    narrative.finding = finding.model_dump()
                    alerts.announce(ledger, narrative, "updated", clock.now(writer))


def budget_hour(writer: WriterRow) -> int:
    return int((writer.clock or 0) // HOUR)


def _spent(writer: WriterRow) -> int:
    return writer.evidence_spent if writer.evidence_hour == budget_hour(writer) else 0


def _subject(narrative: NarrativeRow) -> str:
    """A fact-checker has already put the claim plainly."""
    check = flagging_match(narrative)
    return narrative.decided_claim or (check.claim if check and not check.alert_id else narrative.claim)
