"""How urgent a narrative is."""

from math import log2, prod

from stream.records.outputs import PriorityParts, Signal
from stream.store.schema import NarrativeRow

HALF_LIFE_SECONDS = 2 * 3600
_DISPUTED_CONFIDENCE = 0.5
# Examinations wait on the evidence budget, so the order of the queue does not depend on them.
_BOOSTS: dict[Signal, float] = {"burst": 1.25, "disputed": 1.25, "watched": 2.0, "image": 1.1, "doubted": 1.0}


def signals(narrative: NarrativeRow) -> list[Signal]:
    doubted = narrative.examination and narrative.examination["doubted"]
    shown = (narrative.burst, narrative.disputed_count, narrative.watched_count, narrative.suspect_image_count, doubted)
    return [signal for signal, present in zip(_BOOSTS, shown, strict=True) if present]


def priority_parts(narrative: NarrativeRow, time: float) -> PriorityParts:
    return PriorityParts(
        probability=round(_probability(narrative), 4),
        confidence=round(_confidence(narrative), 4),
        propagation=narrative.propagation,
        velocity=round(narrative.velocity, 2),
        authors=narrative.authors,
        boost=_boost(narrative),
        freshness=round(_freshness(narrative, time), 4),
    )


def priority(narrative: NarrativeRow, time: float) -> float:
    """How sure we are times how far it spreads, halved for every two hours without activity."""
    spread = narrative.propagation + log2(1 + narrative.authors) + log2(1 + narrative.velocity)
    return _confidence(narrative) * spread * _boost(narrative) * _freshness(narrative, time)


def standing(narrative: NarrativeRow) -> float:
    """Orders narratives as their priorities do at any later time, because all decay at one rate."""
    if narrative.active_at is None:
        return 0.0
    return log2(max(priority(narrative, narrative.active_at), 1e-9)) + narrative.active_at / HALF_LIFE_SECONDS


def _probability(narrative: NarrativeRow) -> float:
    return narrative.probability_sum / max(1, narrative.post_count)


def _confidence(narrative: NarrativeRow) -> float:
    if narrative.decision == "confirm":
        return 1.0
    return max(_probability(narrative), _DISPUTED_CONFIDENCE if narrative.disputed_count else 0.0)


def _boost(narrative: NarrativeRow) -> float:
    return prod((_BOOSTS[signal] for signal in signals(narrative)), start=1.0)


def _freshness(narrative: NarrativeRow, time: float) -> float:
    idle = 0.0 if narrative.active_at is None else max(0.0, time - narrative.active_at)
    return float(0.5 ** (idle / HALF_LIFE_SECONDS))
