"""The account of a run: every record read is counted once."""

from collections.abc import Sequence

from pydantic import Field

from detectors.detector import NOT_JUDGED, SECOND_TIER
from stream.records.internal import Record, received_of
from stream.records.outputs import AlertEvent, DeadLetter, Output, Published, Score
from stream.stages.fact_checks import FACT_CHECK_TIER

_MAX_CAUSES = 5


class Summary(Output):
    """`records` = `scored` + `superseded` + `comments` + `engagements` + `deletes` + `reviews` + `dead_letters`."""

    complete: bool = False
    seconds: float = 0.0
    records: int = 0
    scored: int = 0
    superseded: int = 0
    comments: int = 0
    engagements: int = 0
    deletes: int = 0
    reviews: int = 0
    dead_letters: int = 0
    flagged: int = 0
    not_judged: int = 0
    second_tier: int = 0
    fact_checked: int = 0
    alerts: int = 0
    alert_events: int = 0
    alerts_without_evidence: int = 0
    evidence_note: str | None = None
    repeated_ids: int = 0
    future_times: int = 0
    first_dead_letters: list[str] = Field(default_factory=list)

    def count(self, records: Sequence[Record], published: Sequence[Published]) -> None:
        scores = [record for record in published if type(record) is Score]
        letters = [record for record in published if type(record) is DeadLetter]
        alert_events = [record for record in published if type(record) is AlertEvent]
        failed = {(letter.source, letter.line) for letter in letters}
        received = [received_of(record) for record in records if not isinstance(record, DeadLetter)]
        kinds = [record.event.kind for record in received if record.origin not in failed]
        tiers = [score.tier for score in scores]
        self.records += len(records)
        self.scored += len(scores)
        self.superseded += kinds.count("post") - len(scores)
        self.comments += kinds.count("comment")
        self.engagements += kinds.count("engagement")
        self.deletes += kinds.count("delete")
        self.reviews += kinds.count("feedback")
        self.dead_letters += len(letters)
        self.flagged += sum(score.flagged for score in scores)
        self.not_judged += tiers.count(NOT_JUDGED)
        self.second_tier += tiers.count(SECOND_TIER)
        self.fact_checked += tiers.count(FACT_CHECK_TIER)
        self.alerts += sum(event.revision == 1 for event in alert_events)
        self.alert_events += len(alert_events)
        self.repeated_ids += sum(record.repeated_id for record in received)
        self.future_times += sum(record.future_time for record in received)
        self.first_dead_letters += [
            f"{letter.source} line {letter.line}: {letter.cause}"
            for letter in letters[: _MAX_CAUSES - len(self.first_dead_letters)]
        ]
