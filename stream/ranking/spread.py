"""Counts the responses to a post. Its reach and velocity depend on which events came, not on their order."""

from stream.ranking.disputes import add_stances
from stream.ranking.velocity import faded, weight_of_growth, with_activity
from stream.records.inputs import Comment, Delete, Engagement
from stream.records.internal import Received
from stream.store.ledger import Key, Ledger
from stream.store.schema import REPLY, PostRow, Tally

_NO_RESPONSES = Tally(seen=0, velocity=0.0, seen_at=None, reports=[], peak=None)
# One running total is kept for each ten minutes, for the last four hours that have any.
_REPORT_SECONDS, _REPORTS_KEPT = 600, 24


def response_key(received: Received) -> Key | None:
    """Names the single comment, repost or like that an event adds or deletes."""
    match received.event:
        case Comment(post_id=post_id) | Delete(post_id=str(post_id)):
            return post_id, REPLY, received.id
        case Engagement(post_id=post_id, action=str(action)):
            return post_id, action, received.id
    return None


def count_response(ledger: Ledger, post: PostRow, received: Received) -> None:
    """Applies a comment, engagement or the delete of a comment to its post's tallies."""
    event, key = received.event, response_key(received)
    if key is None:
        assert isinstance(event, Engagement)
        for kind, total in (("repost", event.reposts), ("like", event.likes), (REPLY, event.replies)):
            if total is not None:
                _report(post, kind, total, received.time)
        return
    response = ledger.responses.get(*key)
    if isinstance(event, Delete):
        if response.created_at is not None and not response.deleted:
            _see(post, response.kind, -1, response.created_at)
        if response.stance:
            post.stances = add_stances(post.stances, {response.stance: 1}, -1)
        ledger.deleted_comments.add((post.id, response.id))
        response.deleted = True
        response.text = response.author_id = response.parent_id = response.stance = None
    elif response.created_at is None:
        response.created_at = received.time
        _see(post, response.kind, 0 if response.deleted else 1, received.time)
        if isinstance(event, Comment) and not response.deleted:
            response.text, response.parent_id = event.text, event.parent_id
            response.author_id = event.author.id if event.author else None
            if stance := received.stance:
                response.stance, post.stances = stance, add_stances(post.stances, {stance: 1}, 1)


def total_up(post: PostRow) -> None:
    """Sets reach and velocity from the tallies. A running total includes single responses, so the larger counts."""
    post.reach, post.velocity, post.active_at = 0, 0.0, post.created_at
    for tally in (post.tallies or {}).values():
        peak_at, peak = tally["peak"] or (None, 0)
        latest = max((time for time in (tally["seen_at"], peak_at) if time is not None), default=None)
        if latest is not None:
            seen = faded(tally["velocity"], tally["seen_at"], latest)
            weight = max(seen, _reported_velocity(tally, post.created_at, latest))
            post.reach += max(tally["seen"], int(peak))
            post.velocity, post.active_at = with_activity(post.velocity, post.active_at, weight, latest)


def _reported_velocity(tally: Tally, created_at: float | None, now: float) -> float:
    if not tally["peak"]:
        return 0.0
    velocity, since, reached = 0.0, created_at, 0.0
    for time, total in [*(report for report in tally["reports"] if report[0] < tally["peak"][0]), tally["peak"]]:
        growth = max(0.0, total - reached)
        velocity += faded(weight_of_growth(growth, 0 if since is None else time - since), time, now)
        since, reached = time, reached + growth
    return velocity


def _report(post: PostRow, kind: str, total: int, time: float) -> None:
    tally, report = _own_tally(post, kind), [time, total]
    by_period = {old[0] // _REPORT_SECONDS: old for old in tally["reports"]}
    by_period[time // _REPORT_SECONDS] = _higher(by_period.get(time // _REPORT_SECONDS), report)
    tally["reports"] = sorted(by_period.values())[-_REPORTS_KEPT:]
    if total:
        tally["peak"] = _higher(tally["peak"], report)


def _higher(old: list[float] | None, new: list[float]) -> list[float]:
    return new if old is None or (new[1], -new[0]) > (old[1], -old[0]) else old


def _see(post: PostRow, kind: str, change: int, time: float) -> None:
    tally = _own_tally(post, kind)
    tally["seen"] += change
    tally["velocity"], tally["seen_at"] = with_activity(tally["velocity"], tally["seen_at"], change, time)


def _own_tally(post: PostRow, kind: str) -> Tally:
    """A copy that may be changed, since the ledger notices only fields that are assigned."""
    tallies = post.tallies or {}
    post.tallies = tallies | {kind: tallies.get(kind, _NO_RESPONSES).copy()}
    return post.tallies[kind]
