"""Keeps a narrative's totals as flagged posts join and leave it, and gives its priority."""

from math import log2

from stream.ranking.velocity import add_activity, velocity_at
from stream.records.outputs import PriorityParts
from stream.store.ledger import Ledger
from stream.store.schema import NarrativeRow, PostRow, posts

MAX_POST_IDS = 50
MAX_CLAIM_CHARACTERS = 1000
HALF_LIFE_SECONDS = 2 * 3600


def join(ledger: Ledger, narrative: NarrativeRow, post: PostRow, time: float) -> None:
    post.narrative_id = narrative.id
    if not narrative.post_count:
        _lead_with(narrative, post)
    if len(narrative.post_ids) < MAX_POST_IDS:
        narrative.post_ids = [*narrative.post_ids, post.id]
    narrative.propagation = max(narrative.propagation, post.propagation)
    _count(ledger, narrative, post, 1)
    add_activity(narrative, 1, time)
    if post.active_at is not None:
        add_activity(narrative, post.velocity, post.active_at)


def leave(ledger: Ledger, narrative: NarrativeRow, post: PostRow) -> None:
    post.narrative_id = None
    _count(ledger, narrative, post, -1)
    if post.id not in narrative.post_ids:
        return
    narrative.post_ids = [post_id for post_id in narrative.post_ids if post_id != post.id]
    if not narrative.post_count:
        narrative.claim, narrative.reasons = "", []
        narrative.probability_sum = narrative.propagation = narrative.velocity = 0.0
        return
    if not narrative.post_ids:
        members = ledger.posts.where(
            posts.c.narrative_id == narrative.id, order=[posts.c.created_at], limit=MAX_POST_IDS
        )
        narrative.post_ids = [member.id for member in members]
    _lead_with(narrative, ledger.posts.get(narrative.post_ids[0]))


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


def _lead_with(narrative: NarrativeRow, post: PostRow) -> None:
    narrative.claim, narrative.reasons = (post.text or "")[:MAX_CLAIM_CHARACTERS], post.reasons or []


def _count(ledger: Ledger, narrative: NarrativeRow, post: PostRow, change: int) -> None:
    narrative.post_count += change
    narrative.reach += change * post.reach
    narrative.probability_sum += change * (post.probability or 0.0)
    if post.author_id is None:
        narrative.authors += change
        return
    authorship = ledger.authorships.get(narrative.id, post.author_id)
    was_author = authorship.post_count > 0
    authorship.post_count += change
    narrative.authors += (authorship.post_count > 0) - was_author
