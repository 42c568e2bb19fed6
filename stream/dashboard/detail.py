"""One narrative in full, with its spread over time."""

from collections import defaultdict
from datetime import UTC, datetime
from math import ceil

import numpy as np
from sqlalchemy import ColumnElement, Connection, func, select

from detectors.arrays import Array
from stream.dashboard.views import NarrativeDetail, SpreadPoint
from stream.ranking import clock
from stream.store.database import Store
from stream.store.schema import NarrativeRow, narratives, posts, responses

_STEPS, _SHORTEST_SECONDS = 60, 60.0
# The curve of reach is that of the posts with the most.
_POSTS_FOLLOWED = 200


def narrative_detail(store: Store, narrative_id: str) -> NarrativeDetail | None:
    """That of the narrative that it was merged into, if it was."""
    writer, name = store.writer(), narrative_id
    with store.connection(writing=False) as connection:
        while found := connection.execute(select(narratives).where(narratives.c.id == name)).first():
            narrative = NarrativeRow(*found)
            if not narrative.merged_into:
                spread = _spread(connection, narrative) if narrative.post_count else []
                return NarrativeDetail.in_full(narrative, clock.now(writer), writer.evidence_note, spread)
            name = narrative.merged_into
    return None


def _spread(connection: Connection, narrative: NarrativeRow) -> list[SpreadPoint]:
    start, member = narrative.earliest[0][0], posts.c.narrative_id == narrative.id
    step = max(_SHORTEST_SECONDS, (narrative.active_at or start) - start) / _STEPS

    def step_of(time: ColumnElement[float]) -> ColumnElement[float]:
        # Rounds up, in a way that both databases have built in.
        return func.round((time - start) / step + 0.499).label("step")

    posted = _no_counts()
    for number, count in connection.execute(
        select(step_of(posts.c.created_at), func.count()).where(member).group_by("step")
    ):
        posted[_within(number)] += count
    leading = select(posts.c.id, posts.c.tallies).where(member, posts.c.reach > 0).order_by(posts.c.reach.desc())
    tallies = dict(connection.execute(leading.limit(_POSTS_FOLLOWED)).all())
    seen: defaultdict[tuple[str, str], Array] = defaultdict(_no_counts)
    singles = select(responses.c.post_id, responses.c.kind, step_of(responses.c.created_at), func.count())
    for post_id, kind, number, count in connection.execute(
        singles.where(responses.c.post_id.in_(tallies), ~responses.c.deleted).group_by("post_id", "kind", "step")
    ):
        seen[post_id, kind][_within(number)] += count
    reach = _no_counts()
    for post_id, own in tallies.items():
        for kind, tally in own.items():
            totals = seen[post_id, kind].cumsum()
            for time, total in filter(None, (*tally["reports"], tally["peak"])):
                number = _within(ceil((time - start) / step))
                totals[number] = max(totals[number], total)
            reach += np.maximum.accumulate(totals)
    return [
        SpreadPoint(time=datetime.fromtimestamp(start + number * step, UTC), posts=count, reach=reached)
        for number, (count, reached) in enumerate(zip(posted.cumsum().tolist(), reach.tolist(), strict=True))
    ]


def _no_counts() -> Array:
    return np.zeros(_STEPS + 1, np.int64)


def _within(number: float) -> int:
    return min(_STEPS, max(0, int(number)))
