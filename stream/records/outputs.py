"""The records that Tocsin publishes."""

from datetime import datetime
from typing import Literal

import orjson
from pydantic import BaseModel, ConfigDict

from detectors.replies.labels import ReplyStance
from retrieval.records import Evidence, Match, Verdict

AlertStatus = Literal["opened", "escalated", "updated", "merged", "retracted"]
Decision = Literal["confirm", "dismiss"]
Signal = Literal["burst", "disputed", "watched", "image", "doubted"]
ListName = Literal["cps", "cps_all", "priority"]


class Output(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    schema_version: int = 1

    def to_json(self) -> bytes:
        return orjson.dumps(self, default=vars, option=orjson.OPT_UTC_Z)


class CpsComponents(BaseModel):
    complexity: float
    emotion: float
    virality: float


class ImageScore(BaseModel):
    """ACIM's view of a post with its images. It flags nothing."""

    probability: float
    suspect: bool
    model: str


class Score(Output):
    """One for every post. A later score with the same id replaces it."""

    id: str
    created_at: datetime
    probability: float | None
    flagged: bool
    cps: float
    cps_components: CpsComponents
    cps_percentile: float
    propagation: float
    reasons: list[str]
    suspicious_words: list[str] = []
    matches: list[Match] = []
    image: ImageScore | None = None
    image_faults: list[str] = []
    tier: int
    model: str


class PriorityParts(BaseModel):
    """priority = confidence * (propagation + log2(1 + authors) + log2(1 + velocity)) * boost * freshness"""

    probability: float
    confidence: float
    propagation: float
    velocity: float
    authors: int
    boost: float
    freshness: float


class Viewpoint(BaseModel):
    """A group of similar comments, by its most typical one."""

    comment_id: str
    text: str
    share: float
    weight: float


class WeighedEvidence(Evidence):
    weight: float


class Examination(BaseModel):
    """UEEI's view of the post with the most reach. Each list is in the order of the model's attention."""

    post_id: str
    probability: float
    doubted: bool
    comments: int
    fragments: list[str]
    viewpoints: list[Viewpoint]
    evidence: list[WeighedEvidence]
    model: str


class AlertEvent(Output):
    """An alert as it stands. The highest revision is current, and a redelivery has the same event_id."""

    event_id: str
    alert_id: str
    revision: int
    status: AlertStatus
    merged_into: str | None = None
    as_of: datetime
    claim: str
    post_ids: list[str]
    post_count: int
    reach: int
    priority: float
    priority_parts: PriorityParts
    signals: list[Signal] = []
    replies: dict[ReplyStance, int] = {}
    decision: Decision | None = None
    reasons: list[str]
    matches: list[Match] = []
    evidence: list[Evidence] = []
    verdict: Verdict | None = None
    verdict_probability: float | None = None
    examination: Examination | None = None
    model: str


class RankedPost(BaseModel):
    id: str
    cps: float
    probability: float | None
    flagged: bool
    propagation: float
    reach: int
    velocity: float


class RankedNarrative(BaseModel):
    id: str
    priority: float
    alert_id: str | None
    signals: list[Signal]
    post_id: str
    post_count: int
    reach: int
    velocity: float


class Ranking(Output):
    """One list, highest first. It replaces the earlier one of the same name."""

    items: list[RankedPost] | list[RankedNarrative]
    list: ListName
    as_of: datetime


class DeadLetter(Output):
    """A record that could not be processed. From Kafka, source is topic:partition and line is the offset."""

    input: str
    truncated: bool = False
    source: str
    line: int
    stage: str
    cause: str


Published = Score | AlertEvent | Ranking | DeadLetter
OUTPUTS: dict[type[Published], str] = {
    Score: "scores",
    AlertEvent: "alerts",
    Ranking: "rankings",
    DeadLetter: "dead-letters",
}
"""The name of each kind's file and topic."""
