"""Keeps each narrative equal to the sum of its posts as they join, change and leave."""

from math import exp

from sqlalchemy import ColumnElement

from stream.ranking import examinations
from stream.ranking.disputes import add_stances
from stream.ranking.velocity import HOUR, faded, velocity_at, with_activity
from stream.store.ledger import Ledger
from stream.store.schema import NarrativeRow, PostRow, posts

MAX_POST_IDS = 50
MAX_CLAIM_CHARACTERS = 1000
# Older activity has faded to less than a billionth.
_MEMORY_SECONDS = 21 * HOUR


def account(ledger: Ledger, narrative: NarrativeRow, before: PostRow, post: PostRow) -> None:
    """Applies one post's change to a narrative that it was in, is in, or both."""
    was_in, is_in = before.narrative_id == narrative.id, post.narrative_id == narrative.id
    same_author = was_in and is_in and before.author_id == post.author_id
    for version, change in ((before, -was_in), (post, +is_in)):
        if change:
            _count(narrative, version, change)
            if not same_author:
                _count_author(ledger, narrative, version.author_id, change)
    if not narrative.post_count:
        empty(narrative)
        return
    if is_in:
        narrative.propagation = max(narrative.propagation, post.propagation)
    if (
        was_in
        and before.propagation == narrative.propagation
        and not (is_in and post.propagation == before.propagation)
    ):
        narrative.propagation = _first(ledger, narrative, posts.c.propagation.desc()).propagation
    if was_in and before.active_at == narrative.active_at and not (is_in and post.active_at == before.active_at):
        _rewind(ledger, narrative)
    _list_earliest(ledger, narrative, post, was_in=was_in, is_in=is_in)
    _cite(ledger, narrative, before, post, is_in=is_in)
    examinations.account(ledger, narrative, before, post)


def empty(narrative: NarrativeRow) -> None:
    """Leaves its decision, and its alert's revision, so that no event id is ever used twice."""
    lasting = {name: value for name, value in vars(narrative).items() if name.startswith(("alert_", "deci", "merged"))}
    model = narrative.model if narrative.alert_revision else ""
    vars(narrative).update(vars(NarrativeRow(narrative.id, model=model, **lasting)))


def current(ledger: Ledger, narrative_id: str) -> NarrativeRow:
    """The narrative, or the one that it was merged into."""
    narrative = ledger.narratives.get(narrative_id)
    while narrative.merged_into:
        narrative = ledger.narratives.get(narrative.merged_into)
    return narrative


def _count(narrative: NarrativeRow, post: PostRow, change: int) -> None:
    assert post.active_at is not None
    narrative.post_count += change
    narrative.flagged_count += change * post.flagged
    narrative.disputed_count += change * post.disputed
    narrative.watched_count += change * post.watched
    narrative.suspect_image_count += change * post.suspect_image
    narrative.stances = add_stances(narrative.stances, post.stances, change)
    narrative.reach += change * post.reach
    narrative.probability_sum = round(narrative.probability_sum + change * (post.probability or 0.0), 6)
    narrative.velocity, narrative.active_at = with_activity(
        narrative.velocity, narrative.active_at, change * _weight(post, post.active_at), post.active_at
    )


def _weight(post: PostRow, time: float) -> float:
    """The post itself is activity, as its responses are."""
    return faded(1, post.created_at, time) + velocity_at(post, time)


def _count_author(ledger: Ledger, narrative: NarrativeRow, author_id: str | None, change: int) -> None:
    if author_id is None:
        narrative.authors += change
        return
    authorship = ledger.authorships.get(narrative.id, author_id)
    was_author = authorship.post_count > 0
    authorship.post_count += change
    narrative.authors += (authorship.post_count > 0) - was_author


def _rewind(ledger: Ledger, narrative: NarrativeRow) -> None:
    """Goes back to the latest activity that remains."""
    latest = _first(ledger, narrative, posts.c.active_at.desc()).active_at
    assert latest is not None
    assert narrative.active_at is not None
    if latest // HOUR == narrative.active_at // HOUR:
        narrative.velocity *= exp((narrative.active_at - latest) / HOUR)
    else:
        # Undoing more of the fading would magnify rounding errors.
        recent = ledger.posts.where(posts.c.narrative_id == narrative.id, posts.c.active_at > latest - _MEMORY_SECONDS)
        narrative.velocity = sum(_weight(member, latest) for member in recent)
    narrative.active_at = latest


def _list_earliest(ledger: Ledger, narrative: NarrativeRow, post: PostRow, *, was_in: bool, is_in: bool) -> None:
    """The earliest post gives the narrative its claim."""
    others = [entry for entry in narrative.earliest if entry[1] != post.id] if was_in else narrative.earliest
    if is_in:
        earliest = sorted([*others, [post.created_at, post.id]])[:MAX_POST_IDS]
    elif len(others) < min(narrative.post_count, MAX_POST_IDS):
        order = [posts.c.created_at, posts.c.id]
        members = ledger.posts.where(posts.c.narrative_id == narrative.id, order=order, limit=MAX_POST_IDS)
        earliest = [[member.created_at, member.id] for member in members]
    else:
        earliest = others
    if earliest[:1] != narrative.earliest[:1] or earliest[0][1] == post.id:
        lead = ledger.posts.get(earliest[0][1])
        narrative.claim, narrative.reasons = (lead.text or "")[:MAX_CLAIM_CHARACTERS], lead.reasons or []
    narrative.earliest = earliest


def _cite(ledger: Ledger, narrative: NarrativeRow, before: PostRow, post: PostRow, *, is_in: bool) -> None:
    """Any post that a fact-check flags speaks for them all. A confirmation may be undone, so it comes second."""
    if narrative.checked_post == post.id and not (is_in and post.signature == before.signature):
        checked = (posts.c.narrative_id == narrative.id, posts.c.fact_checked)
        # The last, as posts tend to expire and be deleted from the first.
        order = [posts.c.signature["check"].as_string().is_(None), posts.c.id.desc()]
        narrative.checked_post = next((own.id for own in ledger.posts.where(*checked, order=order, limit=1)), None)
    elif is_in and post.fact_checked:
        cited = narrative.checked_post and ledger.posts.get(narrative.checked_post)
        if not cited or (_has_check(post) and not _has_check(cited)):
            narrative.checked_post = post.id
    narrative.matches = ledger.posts.get(narrative.checked_post or narrative.earliest[0][1]).matches


def _has_check(post: PostRow) -> bool:
    return bool(post.signature and post.signature["check"])


def _first(ledger: Ledger, narrative: NarrativeRow, order: ColumnElement[float]) -> PostRow:
    return ledger.posts.where(posts.c.narrative_id == narrative.id, order=[order], limit=1)[0]
