"""The routes under /api."""

import time
from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal
from uuid import uuid4

from fastapi import APIRouter, Depends, Header, HTTPException, Query, Request
from fastapi.responses import StreamingResponse
from pydantic import BaseModel
from sse_starlette import EventSourceResponse

from stream.dashboard import listings
from stream.dashboard.detail import narrative_detail
from stream.dashboard.events import MOST_SUBSCRIBERS, Broadcast
from stream.dashboard.health import Health, Stages, health
from stream.dashboard.paging import MOST_ITEMS, Listing, Page
from stream.dashboard.spreadsheets import as_csv
from stream.dashboard.views import NarrativeDetail, NarrativeView, PostView, ReplyView, ReviewView
from stream.ranking import clock
from stream.ranking.reviews import RefusedFeedbackError, UnknownSubjectError
from stream.records.inputs import Feedback
from stream.records.internal import Origin, Received
from stream.records.outputs import AlertEvent, ListName, Ranking
from stream.settings import Settings
from stream.stages.rank import Rank
from stream.store.database import Store
from stream.store.examples import training_lines

_LISTS: tuple[tuple[str, type[BaseModel], Callable[..., Listing[Any]], str], ...] = (
    ("narratives", NarrativeView, listings.narrative_listing, "Narratives, by priority"),
    ("posts", PostView, listings.post_listing, "Posts, by CPS; those of one narrative, by reach"),
    ("replies", ReplyView, listings.reply_listing, "The replies to a narrative's posts, latest first"),
    ("reviews", ReviewView, listings.review_listing, "The audit log, latest first"),
    ("alerts", AlertEvent, listings.alert_listing, "Each alert's latest event, latest first"),
)
_SECONDS_FOR_A_SEND = 30


class Caller(BaseModel):
    name: str | None
    role: Literal["read", "review"]


def routes(store: Store, settings: Settings, broadcast: Broadcast, stages: Stages) -> APIRouter:
    router, rank = APIRouter(prefix="/api"), Rank(store, settings)
    for name, kind, listing, summary in _LISTS:
        _add_list(router, store, name, kind, listing, summary)

    @router.get("/narratives/{narrative_id}", summary="One narrative, or the one that it was merged into")
    def narrative(narrative_id: str) -> NarrativeDetail:
        if (detail := narrative_detail(store, narrative_id)) is None:
            raise HTTPException(404, "there is no such narrative, or its posts are deleted or have expired")
        return detail

    @router.get("/rankings", summary="The lists as last published")
    def rankings(name: Annotated[ListName | None, Query(alias="list")] = None) -> Page[Ranking]:
        return Page(
            items=[Ranking.model_validate_json(own) for key, own in store.rankings().items() if name in (None, key)]
        )

    @router.post("/feedback", summary="Confirm, dismiss or undo. A repeat with the same id does nothing")
    def feedback(given: Feedback, request: Request) -> NarrativeView:
        token, now = request.state.token, time.time()
        given.reviewer = token.name if token else given.reviewer
        try:
            reviewed = rank.review(Received(given, given.id or uuid4().hex, now, Origin("api", 0), arrived=now))
        except RefusedFeedbackError as error:
            raise HTTPException(404 if isinstance(error, UnknownSubjectError) else 409, str(error)) from None
        return NarrativeView.of(reviewed, clock.now(store.writer()))

    @router.get(
        "/training.jsonl", summary="The decisions that stand, as labelled posts", response_class=StreamingResponse
    )
    def training() -> StreamingResponse:
        return _download(training_lines(store), "training.jsonl", "application/x-ndjson")

    @router.get(
        "/events", summary="Server-sent events: ready, alert, ranking and gap", response_class=StreamingResponse
    )
    async def events(
        after: Annotated[int | None, Query(ge=0, description="An event's id, or 0 for all that are kept.")] = None,
        last_event_id: Annotated[int | None, Header(ge=0)] = None,
    ) -> EventSourceResponse:
        if broadcast.subscribers >= MOST_SUBSCRIBERS:
            raise HTTPException(503, f"there are already {MOST_SUBSCRIBERS} subscribers")
        subscription = broadcast.subscribe(after if last_event_id is None else last_event_id)
        return EventSourceResponse(subscription, send_timeout=_SECONDS_FOR_A_SEND)

    @router.get("/health", summary="How the pipeline is doing")
    def pipeline() -> Health:
        return health(store, settings, stages)

    @router.get("/caller", summary="Whose token this is, and what it may do")
    async def caller(request: Request) -> Caller:
        token = request.state.token
        return Caller(name=token.name, role=token.role) if token else Caller(name=None, role="review")

    return router


def _add_list(
    router: APIRouter, store: Store, name: str, kind: Any, listing: Callable[..., Listing[Any]], summary: str
) -> None:
    @router.get(f"/{name}", summary=summary, operation_id=name, response_model=Page[kind])
    def page(
        chosen: Annotated[Any, Depends(listing)],
        limit: Annotated[int, Query(ge=1, le=MOST_ITEMS)] = 50,
        cursor: str | None = None,
    ) -> Any:
        return chosen.page(store, limit, cursor)

    def export(chosen: Annotated[Any, Depends(listing)]) -> StreamingResponse:
        return _download(as_csv(kind, chosen.whole(store)), f"{name}.csv", "text/csv")

    # An alert event is too nested for a table; the narratives hold the same.
    if kind is not AlertEvent:
        router.get(
            f"/{name}.csv", summary=f"{summary}, whole", operation_id=f"{name}_csv", response_class=StreamingResponse
        )(export)


def _download(content: Iterable[str | bytes], name: str, media_type: str) -> StreamingResponse:
    return StreamingResponse(
        content, headers={"content-disposition": f"attachment; filename={name}"}, media_type=media_type
    )
