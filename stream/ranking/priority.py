"""How urgent a narrative is."""

from math import log2

from stream.ranking.velocity import velocity_at
from stream.records.outputs import PriorityParts
from stream.store.schema import NarrativeRow

HALF_LIFE_SECONDS = 2 * 3600


def priority_parts(narrative: NarrativeRow, time: float) -> PriorityParts:
    return PriorityParts(
        probability=round(narrative.probability_sum / max(1, narrative.post_count), 4),
        propagation=narrative.propagation,
        velocity=round(velocity_at(narrative, time), 2),
        authors=narrative.authors,
    )


def priority(narrative: NarrativeRow, time: float) -> float:
    """How sure we are times how far it spreads, halved for every two hours without activity."""
    probability = narrative.probability_sum / max(1, narrative.post_count)
    spread = narrative.propagation + log2(1 + narrative.authors) + log2(1 + narrative.velocity)
    idle = 0.0 if narrative.active_at is None else max(0.0, time - narrative.active_at)
    return float(probability * spread * 0.5 ** (idle / HALF_LIFE_SECONDS))


def standing(narrative: NarrativeRow, active_at: float) -> float:
    """Orders narratives as their priorities do at any later time, because all decay at one rate."""
    return log2(max(priority(narrative, active_at), 1e-9)) + active_at / HALF_LIFE_SECONDS
