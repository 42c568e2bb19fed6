"""Counts the responses to a post: its reach and its velocity."""

from stream.ranking.velocity import add_activity, weight_of_growth
from stream.records.inputs import Comment, Engagement
from stream.records.internal import Received
from stream.store.ledger import Ledger
from stream.store.schema import PostRow, TallyRow

_REPLY = "reply"


def count_response(ledger: Ledger, post: PostRow, received: Received, event: Comment | Engagement) -> float:
    """Applies a comment or engagement to its post, and returns the weight that it added to the velocity."""
    if isinstance(event, Engagement) and event.action is None:
        totals = {"repost": event.reposts, "like": event.likes, _REPLY: event.replies}
        weight = sum(
            _report(post, ledger.tallies.get(post.id, kind), total, received.time)
            for kind, total in totals.items()
            if total is not None
        )
    else:
        kind = event.action if isinstance(event, Engagement) and event.action else _REPLY
        response = ledger.responses.get(post.id, kind, received.id)
        if response.created_at is not None or response.deleted:
            return 0.0
        response.created_at = received.time
        if isinstance(event, Comment):
            response.text, response.parent_id = event.text, event.parent_id
            response.author_id = event.author.id if event.author else None
        weight = _see(post, ledger.tallies.get(post.id, kind), 1)
    if weight:
        add_activity(post, weight, received.time)
    return weight


def delete_comment(ledger: Ledger, post: PostRow, comment_id: str) -> None:
    comment = ledger.responses.get(post.id, _REPLY, comment_id)
    if comment.created_at is not None and not comment.deleted:
        _see(post, ledger.tallies.get(post.id, _REPLY), -1)
    comment.deleted, comment.text, comment.author_id = True, None, None


def _report(post: PostRow, tally: TallyRow, total: int, time: float) -> float:
    if total < tally.reported:
        return 0.0
    since = next((start for start in (tally.reported_at, post.created_at) if start is not None), time)
    before = _count(tally)
    tally.reported, tally.reported_at = total, max(time, since)
    post.reach += _count(tally) - before
    return weight_of_growth(_count(tally) - before, time - since)


def _see(post: PostRow, tally: TallyRow, change: int) -> int:
    before = _count(tally)
    tally.seen += change
    post.reach += _count(tally) - before
    return _count(tally) - before


def _count(tally: TallyRow) -> int:
    # A running total includes the single responses, so the two are not added.
    return max(tally.reported, tally.seen)
