"""The lists that can be searched, filtered, paged and exported. Each function's arguments are its query parameters."""

from typing import Annotated, Any, Literal

from fastapi import Query
from sqlalchemy import ColumnElement, and_, func, or_, select, true

from detectors.replies.labels import ReplyStance
from stream.dashboard.paging import Listing
from stream.dashboard.views import NarrativeView, PostView, ReplyView, ReviewView, State
from stream.ranking.velocity import HOUR
from stream.records.outputs import AlertEvent, Signal
from stream.store.history import ReviewRow, alert_events, reviews
from stream.store.schema import (
    DEFERRED,
    DISPUTED,
    FLAGGED,
    REPLY,
    NarrativeRow,
    PostRow,
    ResponseRow,
    narratives,
    posts,
    responses,
    writer,
)
from stream.store.text import contains

Search = Annotated[
    str, Query(max_length=200, pattern=r"^[^\x00]*$", description="Words that must all occur, in any case.")
]
NarrativeId = Annotated[str | None, Query(max_length=100)]
Hours = Annotated[float | None, Query(gt=0, le=1e7, description="Only this far back from the latest event time.")]

_UNDECIDED = narratives.c.decision.is_(None)
_STATES: dict[State, ColumnElement[bool]] = {
    "open": narratives.c.alert_open & _UNDECIDED,
    "deferred": DEFERRED,
    "quiet": ~narratives.c.alert_open & ~narratives.c.alert_deferred & _UNDECIDED,
    "confirmed": narratives.c.decision == "confirm",
    "dismissed": narratives.c.decision == "dismiss",
}
_SIGNALS: dict[Signal, ColumnElement[bool]] = {
    "burst": narratives.c.burst,
    "disputed": narratives.c.disputed_count > 0,
    "watched": narratives.c.watched_count > 0,
    "image": narratives.c.suspect_image_count > 0,
    "doubted": narratives.c.examination["doubted"].as_boolean(),
}


def narrative_listing(
    q: Search = "", state: Annotated[list[State] | None, Query()] = None, signal: Signal | None = None
) -> Listing[NarrativeView]:
    query = select(narratives).where(narratives.c.post_count > 0, _SIGNALS[signal] if signal else true())
    if state:
        query = query.where(or_(*(_STATES[name] for name in state)))
    if q.strip():
        saying = select(posts.c.narrative_id).where(posts.c.narrative_id.is_not(None), _says(posts.c.text, q))
        query = query.where(narratives.c.id.in_(saying))
    order = (narratives.c.standing, narratives.c.id)
    return Listing(query, order, lambda row, now: NarrativeView.of(NarrativeRow(*row), now))


def post_listing(
    q: Search = "",
    only: Literal["flagged", "disputed"] | None = None,
    narrative_id: NarrativeId = None,
    hours: Hours = None,
) -> Listing[PostView]:
    query = select(posts).where(posts.c.text.is_not(None), _says(posts.c.text, q))
    # Adding nought keeps the database off an index. Rare words are found sooner by reading the posts in order of time.
    time, cps = (
        (posts.c.created_at, posts.c.cps + 0) if q.strip() and not only else (posts.c.created_at + 0, posts.c.cps)
    )
    if only:
        query = query.where(FLAGGED if only == "flagged" else DISPUTED)
    if hours:
        query = query.where(time >= select(func.coalesce(writer.c.clock, 0)).scalar_subquery() - hours * HOUR)
    if narrative_id:
        query = query.where(posts.c.narrative_id == narrative_id)
    order = (posts.c.reach if narrative_id else cps, posts.c.id)
    return Listing(query, order, lambda row, now: PostView.of(PostRow(*row), now))


def reply_listing(
    narrative_id: Annotated[str, Query(max_length=100)], stance: ReplyStance | None = None
) -> Listing[ReplyView]:
    answered = select(posts.c.id).where(posts.c.narrative_id == narrative_id, posts.c.reach > 0)
    query = select(responses).where(
        responses.c.post_id.in_(answered),
        responses.c.kind == REPLY,
        responses.c.text.is_not(None),
        responses.c.stance == stance if stance else true(),
    )
    order = (responses.c.created_at, responses.c.post_id, responses.c.id)
    return Listing(query, order, lambda row, now: ReplyView.of(ResponseRow(*row), now))


def review_listing(narrative_id: NarrativeId = None) -> Listing[ReviewView]:
    query = select(reviews).where(reviews.c.narrative_id == narrative_id if narrative_id else true())
    return Listing(query, (reviews.c.position,), lambda row, now: ReviewView.of(ReviewRow(*row), now))


def alert_listing(
    standing: Annotated[bool | None, Query(description="Only those that stand, or only those that do not.")] = None,
) -> Listing[AlertEvent]:
    query = select(alert_events.c.event).join(narratives, narratives.c.alert_position == alert_events.c.position)
    if standing is not None:
        query = query.where(narratives.c.alert_open == standing)
    return Listing(query, (narratives.c.alert_position,), lambda row, _: AlertEvent.model_validate_json(row[0]))


def _says(text: ColumnElement[Any], words: str) -> ColumnElement[bool]:
    return and_(true(), *(or_(*(contains(text, own) for own in _spellings(word))) for word in words.split()))


def _spellings(word: str) -> list[str]:
    """Both databases fold the case of ASCII letters only."""
    return [word] if word.isascii() else sorted({word, word.lower(), word.upper(), word.capitalize()})
