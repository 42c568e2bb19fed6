"""What the API says of narratives, posts, replies and reviews."""

from datetime import UTC, datetime
from typing import Any, Literal, Self

import regex
from pydantic import BaseModel

from detectors.replies.labels import ReplyStance
from detectors.text.cleaning import clean
from retrieval.records import Finding, Match, Verdict
from stream.ranking.alerts import alert_id
from stream.ranking.priority import priority, priority_parts, signals
from stream.ranking.velocity import velocity_at
from stream.records.outputs import CpsComponents, Examination, PriorityParts, Signal
from stream.store.history import ReviewRow
from stream.store.schema import NarrativeRow, PostRow, ResponseRow

_WORD = regex.compile(r"[\p{L}\p{N}\p{M}\p{Cf}]+(?:['\u2019][\p{L}\p{N}\p{M}\p{Cf}]+)*")
State = Literal["open", "deferred", "quiet", "confirmed", "dismissed"]


def moment(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)


class NarrativeView(BaseModel):
    id: str
    alert_id: str
    """What feedback names it by, whether or not an alert has opened."""
    state: State
    claim: str
    priority: float
    post_count: int
    authors: int
    reach: int
    velocity: float
    signals: list[Signal]
    fact_checked: bool
    verdict: Verdict | None
    first_seen: datetime | None
    last_active: datetime | None

    @classmethod
    def of(cls, row: NarrativeRow, now: float, **more: Any) -> Self:
        return cls(
            id=row.id,
            alert_id=alert_id(row),
            state=_state(row),
            claim=row.claim,
            priority=round(priority(row, now), 4),
            post_count=row.post_count,
            authors=row.authors,
            reach=row.reach,
            velocity=round(velocity_at(row, now), 2),
            signals=signals(row),
            fact_checked=row.checked_post is not None,
            verdict=(row.finding or {}).get("verdict"),
            first_seen=moment(row.earliest[0][0] if row.earliest else None),
            last_active=moment(row.active_at),
            **more,
        )


class SpreadPoint(BaseModel):
    """Totals up to a time."""

    time: datetime
    posts: int
    reach: int


class NarrativeDetail(NarrativeView):
    priority_parts: PriorityParts
    reasons: list[str]
    replies: dict[ReplyStance, int]
    matches: list[Match]
    finding: Finding | None
    examination: Examination | None
    evidence_note: str | None
    spread: list[SpreadPoint]

    @classmethod
    def in_full(cls, row: NarrativeRow, now: float, evidence_note: str, spread: list[SpreadPoint]) -> Self:
        return cls.of(
            row,
            now,
            priority_parts=priority_parts(row, now),
            reasons=[row.alert_cause, *row.reasons] if row.alert_open else row.reasons,
            replies=row.stances or {},
            matches=row.matches or [],
            finding=row.finding,
            examination=row.examination,
            evidence_note=evidence_note if row.alert_open and not row.finding else None,
            spread=spread,
        )


class PostView(BaseModel):
    id: str
    text: str
    created_at: datetime | None
    author_id: str | None
    url: str | None
    probability: float | None
    flagged: bool
    disputed: bool
    suspect_image: bool
    suspicious_words: list[str]
    """As the text spells them."""
    cps: float
    cps_components: CpsComponents
    propagation: float
    reach: int
    velocity: float
    replies: dict[ReplyStance, int]
    narrative_id: str | None

    @classmethod
    def of(cls, row: PostRow, now: float) -> Self:
        return cls.model_validate(
            vars(row)
            | {
                "created_at": moment(row.created_at),
                "suspicious_words": _as_written(row.words or [], row.text or ""),
                "cps_components": {name: getattr(row, f"cps_{name}") for name in CpsComponents.model_fields},
                "velocity": round(velocity_at(row, now), 2),
                "replies": row.stances or {},
            }
        )


class ReplyView(BaseModel):
    id: str
    post_id: str
    text: str
    created_at: datetime | None
    author_id: str | None
    stance: ReplyStance | None

    @classmethod
    def of(cls, row: ResponseRow, _: float) -> Self:
        return cls.model_validate(vars(row) | {"created_at": moment(row.created_at)})


class ReviewView(BaseModel):
    time: datetime
    narrative_id: str
    post_id: str | None
    decision: Literal["confirm", "dismiss", "undo"]
    reviewer: str | None
    note: str | None
    claim: str | None

    @classmethod
    def of(cls, row: ReviewRow, _: float) -> Self:
        return cls.model_validate(vars(row) | {"time": moment(row.time)})


def _as_written(words: list[str], text: str) -> list[str]:
    """The model's words are in lower case, with plain letters for any that were disguised."""
    written = dict.fromkeys(_WORD.findall(text)) if words else {}
    return [own for own in written if (own.lower() if own.isascii() else "".join(clean(own).words)) in words]


def _state(row: NarrativeRow) -> State:
    if row.decision:
        return "confirmed" if row.decision == "confirm" else "dismissed"
    return "open" if row.alert_open else "deferred" if row.alert_deferred else "quiet"
