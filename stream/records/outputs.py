"""The records that Tocsin publishes."""

from datetime import datetime
from typing import Any, Literal

import orjson
from pydantic import BaseModel

AlertStatus = Literal["opened", "escalated", "updated", "retracted"]
ListName = Literal["cps", "cps_all", "priority"]


class Output(BaseModel):
    schema_version: int = 1

    def to_json(self) -> bytes:
        return orjson.dumps(self, default=vars, option=orjson.OPT_UTC_Z)


class CpsComponents(BaseModel):
    complexity: float
    emotion: float
    virality: float


class Score(Output):
    id: str
    created_at: datetime
    probability: float | None
    flagged: bool
    cps: float
    cps_components: CpsComponents
    cps_percentile: float
    propagation: float
    reasons: list[str]
    tier: int
    model: str


class PriorityParts(BaseModel):
    probability: float
    propagation: float
    velocity: float
    authors: int


class AlertEvent(Output):
    event_id: str
    alert_id: str
    revision: int
    status: AlertStatus
    as_of: datetime
    claim: str
    post_ids: list[str]
    post_count: int
    reach: int
    priority: float
    priority_parts: PriorityParts
    reasons: list[str]
    matches: list[dict[str, Any]] = []
    evidence: list[dict[str, Any]] = []
    verdict: str | None = None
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
    post_id: str
    post_count: int
    reach: int
    velocity: float


class Ranking(Output):
    items: list[RankedPost] | list[RankedNarrative]
    list: ListName
    as_of: datetime


class DeadLetter(Output):
    input: str
    truncated: bool = False
    source: str
    line: int
    stage: str
    cause: str
