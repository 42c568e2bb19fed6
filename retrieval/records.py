"""What the bank and the index contribute to scores and alerts."""

from typing import Literal

from pydantic import BaseModel

Rating = Literal["false", "misleading", "mixed", "unproven", "true", "unknown"]
Stance = Literal["asserts", "denies", "questions", "reports", "related"]
Verdict = Literal["supported", "refuted", "not_enough_evidence"]

FLAGGING_RATINGS: tuple[Rating, ...] = ("false", "misleading")


class FactCheck(BaseModel):
    """A claim in the bank, and what its fact-checker made of it."""

    claim_id: str
    claim: str
    title: str | None = None
    rating: Rating = "unknown"
    rating_text: str | None = None
    url: str | None = None
    publisher: str | None = None
    reviewed: str | None = None
    alert_id: str | None = None
    """Set if the claim is that of an alert that a reviewer confirmed."""
    post_id: str | None = None
    """Set if it is in the words of this post, and not the reviewer's."""


class Match(FactCheck):
    """A fact-check beside a post. Confident means the same claim, whatever its rating. A distant one has no stance."""

    score: float
    confident: bool
    stance: Stance | None = None

    @property
    def flags(self) -> bool:
        return self.stance == "asserts" and self.rating in FLAGGING_RATINGS


class Evidence(BaseModel):
    """One sentence from the index. It is decisive if the verdict rests on it."""

    title: str
    section: str
    text: str
    url: str | None
    revised: str | None
    relevance: float
    decisive: bool = False


class Finding(BaseModel):
    verdict: Verdict
    verdict_probability: float | None = None
    reason: str
    evidence: list[Evidence] = []
