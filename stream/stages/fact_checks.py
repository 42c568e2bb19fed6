"""What a matching fact-check does to the classifier's judgement."""

from collections.abc import Sequence
from dataclasses import replace

from detectors.detector import Judgement
from retrieval.records import FLAGGING_RATINGS, Match

FACT_CHECK_TIER = 3
_ASSERTED_PROBABILITY = 0.95
_LOWERING = 0.25
_QUOTED_CHARACTERS = 200


def with_fact_checks(
    judgement: Judgement, matches: Sequence[Match], threshold: float
) -> tuple[Judgement, Match | None]:
    """Also the fact-check that flags the post, if one does."""
    if not matches or judgement.probability is None:
        return judgement, None
    lowered = round(_LOWERING * min(judgement.probability, threshold), 4)
    # Where fact-checkers disagree, nobody is accused.
    if match := next((own for own in matches if own.rating == "true" and own.stance == "asserts"), None):
        return _overruled(judgement, lowered, f"Not flagged: it makes {_described(match)}"), None
    if match := next((own for own in matches if own.flags), None):
        raised = max(judgement.probability, threshold, _ASSERTED_PROBABILITY)
        return _overruled(judgement, raised, f"It makes {_described(match)}", flagged=True), match
    against = (own for own in matches if own.rating in FLAGGING_RATINGS and own.stance != "related")
    if match := next(against, None):
        return _overruled(judgement, lowered, f"Not flagged: it {match.stance} {_described(match)}"), None
    return judgement, None


def _overruled(judgement: Judgement, probability: float, reason: str, *, flagged: bool = False) -> Judgement:
    return replace(judgement, probability=probability, flagged=flagged, tier=FACT_CHECK_TIER, reasons=[reason])


def _described(match: Match) -> str:
    claim = match.claim if len(match.claim) <= _QUOTED_CHARACTERS else f"{match.claim[:_QUOTED_CHARACTERS]}\u2026"
    return f'a claim that {match.publisher or "a fact-check"} rated {match.rating}: "{claim}"'
