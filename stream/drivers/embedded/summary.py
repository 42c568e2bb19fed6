"""The account of a run: every record read is counted once."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import Field

from detectors.detector import NOT_JUDGED, SECOND_TIER
from detectors.model import DEFAULT_MODEL, Model
from stream.records.internal import Record, received_of
from stream.records.outputs import AlertEvent, DeadLetter, Output, Published, Score
from stream.settings import Settings
from stream.stages.fact_checks import FACT_CHECK_TIER

_MAX_CAUSES = 5
# Settings for where and how fast a run works. Any other is taken to decide its results.
_OPERATIONAL = re.compile(
    "backlog|batch|brokers|database|device|elasticsearch|home|kafka|log|mastodon|metrics|recheck|retention|stall"
    "|tokens|topic|webhooks|wikipedia|workers"
)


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
    outside_window: int = 0
    """Events that --since or --until left out. They are not among `records`."""
    resumed_after: int = 0
    first_dead_letters: list[str] = Field(default_factory=list)
    events_digest: str = ""
    settings: dict[str, Any] = Field(default_factory=dict)
    """Those that decide the results."""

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


def deciding_settings(settings: Settings) -> dict[str, Any]:
    model = Model.load(settings.model or DEFAULT_MODEL)
    policy = settings.model_dump(mode="json", exclude={name for name, _ in settings if _OPERATIONAL.match(name)})
    policy = {name: sorted(value) if isinstance(value, list) else value for name, value in policy.items()}
    return policy | {"model": model.id, "threshold": settings.threshold or model.manifest.calibration.threshold}


def changed_settings(before: Summary, after: Summary) -> dict[str, tuple[Any, Any]]:
    pairs = {name: (before.settings.get(name), after.settings.get(name)) for name in before.settings | after.settings}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
