"""What any run shows: volume over time, the spread of CPS, and the largest narratives."""

from collections import Counter
from dataclasses import dataclass
from math import ceil, floor

from sqlalchemy import ColumnElement, Integer, cast, func, select

from stream.ranking.alerts import alert_id
from stream.report.results import IS_POST, Results, excerpt
from stream.report.scales import round_step, time_step
from stream.sources.identity import FIRST_REAL_TIME
from stream.store.schema import NarrativeRow, narratives, posts, responses

_MOST_PERIODS, _MOST_CPS_BINS, _NARRATIVES_LISTED = 90, 40, 10
_CPS_OUTLIERS = 0.005


@dataclass(frozen=True)
class Histogram:
    start: float
    step: float
    counts: dict[str, list[int]]


@dataclass(frozen=True)
class TopNarrative:
    claim: str
    posts: int
    authors: int
    reach: int
    first_seen: float
    alert_id: str | None
    alerted_at: float | None
    verdict: str | None
    decision: str | None


def time_span(results: Results) -> tuple[float, float] | None:
    """From the first post to the last, or to the last alert. Stand-in times count only if there are no others."""
    when = posts.c.created_at
    edges = [select(func.min(when)), select(func.min(when)).where(when >= FIRST_REAL_TIME), select(func.max(when))]
    times = [time for time in (*map(results.connection.scalar, edges), *results.opened.values()) if time is not None]
    times = [time for time in times if time >= FIRST_REAL_TIME] or times
    return (min(times), max(times)) if times else None


def volume(results: Results, first: float, last: float) -> Histogram:
    step = time_step((last - first) / (_MOST_PERIODS - 1))
    start = first // step * step
    periods = int((last - start) // step) + 1
    counts = _posts_by(results, _bin(posts.c.created_at, start, step))
    when = responses.c.created_at
    answered = select(period := _bin(when, start, step), func.count()).where(when >= start, ~responses.c.deleted)
    counts["responses"] = Counter(dict(results.connection.execute(answered.group_by(period)).all()))
    counts["alerts"] = Counter(int((time - start) // step) for time in results.opened.values())
    return Histogram(start, step, {name: [own[place] for place in range(periods)] for name, own in counts.items()})


def cps_distribution(results: Results) -> Histogram:
    """The last bin takes the highest few, which would otherwise squeeze the rest into a corner."""
    counts = _posts_by(results, cast(func.round(posts.c.cps - 0.5), Integer))
    values, left = counts["passed"] + counts["flagged"], results.summary.scored * _CPS_OUTLIERS
    lowest = highest = min(values, default=0)
    for highest in sorted(values, reverse=True):
        if (left := left - values[highest]) < 0:
            break
    step = ceil(round_step((highest - lowest + 1) / _MOST_CPS_BINS))
    start = floor(lowest / step) * step
    last = (highest - start) // step
    bins = {name: [0] * (last + 1) for name in counts}
    for name, own in counts.items():
        for value, count in own.items():
            bins[name][min((value - start) // step, last)] += count
    return Histogram(start, step, bins)


def top_narratives(results: Results) -> list[TopNarrative]:
    """By size, since priority fades with age and would favour the last hours of a long run."""
    size = narratives.c.post_count + narratives.c.reach
    order = (narratives.c.alert_open.desc(), size.desc(), narratives.c.id)
    largest = select(narratives).where(narratives.c.post_count > 0).order_by(*order).limit(_NARRATIVES_LISTED)
    return [
        TopNarrative(
            excerpt(own.claim),
            own.post_count,
            own.authors,
            own.reach,
            own.earliest[0][0],
            alert_id(own) if own.alert_open else None,
            results.told.get(own.id),
            (own.finding or {}).get("verdict"),
            own.decision,
        )
        for own in (NarrativeRow(*row) for row in results.connection.execute(largest))
    ]


def _bin(value: ColumnElement[float], start: float, step: float) -> ColumnElement[int]:
    return cast((value - start) / step, Integer)


def _posts_by(results: Results, place: ColumnElement[int]) -> dict[str, Counter[int]]:
    counts: dict[str, Counter[int]] = {"flagged": Counter(), "passed": Counter()}
    grouped = select(place, posts.c.flagged, func.count()).where(IS_POST).group_by(place, posts.c.flagged)
    for own, flagged, count in results.connection.execute(grouped):
        counts["flagged" if flagged else "passed"][own] = count
    return counts
