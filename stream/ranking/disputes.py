"""Finds the fast-growing posts that their replies dispute."""

from detectors.replies.labels import ReplyStance
from stream.settings import Settings
from stream.store.ledger import Ledger
from stream.store.schema import REPLY, PostRow, responses

Stances = dict[ReplyStance, int] | None
_DENIALS_READ = 200


def add_stances(counts: Stances, others: Stances, sign: int) -> Stances:
    if not others:
        return counts
    summed = dict(counts or {})
    for stance, count in others.items():
        summed[stance] = summed.get(stance, 0) + sign * count
    return {stance: count for stance, count in sorted(summed.items()) if count} or None


def weigh_replies(ledger: Ledger, post: PostRow, settings: Settings) -> None:
    """Once disputed, a post stays so until the denials are deleted. Otherwise its alert would come and go."""
    post.surged |= post.reach > 0 and post.velocity >= settings.dispute_velocity
    stances = post.stances or {}
    if stances.get("deny", 0) < settings.dispute_authors:
        post.disputed = False
    elif post.surged and not post.disputed:
        doubting = (stances["deny"] + stances.get("query", 0)) / sum(stances.values())
        post.disputed = doubting >= settings.dispute_share and _deniers(ledger, post) >= settings.dispute_authors


def _deniers(ledger: Ledger, post: PostRow) -> int:
    """Its own author, arguing back, is not one."""
    denying = (responses.c.post_id == post.id, responses.c.kind == REPLY, responses.c.stance == "deny")
    denials = ledger.responses.where(*denying, order=[responses.c.id], limit=_DENIALS_READ)
    return len({own.author_id or (own.id,) for own in denials} - {post.author_id})
