"""What differs between two runs: settings, flags, alerts and accuracy."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from heapq import merge, nlargest
from itertools import groupby
from operator import itemgetter
from statistics import median
from typing import Any

from sqlalchemy import Row, select

from stream.drivers.embedded.summary import changed_settings
from stream.errors import SourceError
from stream.ranking.alerts import alert_id
from stream.report.accuracy import Accuracy, Rates, false_labels
from stream.report.results import IS_POST, Results, excerpt
from stream.store.schema import NarrativeRow, narratives, posts


@dataclass(frozen=True)
class ChangedPost:
    id: str
    before: float | None
    after: float | None
    text: str


@dataclass(frozen=True)
class ChangedAlert:
    alert_id: str
    post_count: int
    reach: int
    claim: str


@dataclass
class Side:
    """One run, and what it alone does to the posts that both have."""

    complete: bool
    posts: int = 0
    flagged: int = 0
    alerts: int = 0
    rates: Rates | None = None
    only_flagged: int = 0
    only_alerts: int = 0
    only_flagged_examples: list[ChangedPost] = field(default_factory=list)
    only_alert_examples: list[ChangedAlert] = field(default_factory=list)


@dataclass
class Comparison:
    before: Side
    after: Side
    settings: dict[str, tuple[Any, Any]]
    same_events: bool
    shared_posts: int = 0
    alerts_earlier: int = 0
    alerts_later: int = 0
    median_shift_seconds: float | None = None
    """Of the alerts whose time changed. Above zero is later."""
    labels_note: str | None = None


def compare(before: Results, after: Results, misinformation: Collection[str], examples: int) -> Comparison:
    """Ids depend on grouping, so two alerts are taken as the same if they share a post."""
    runs, sides = (before, after), (Side(before.summary.complete), Side(after.summary.complete))
    same_events = before.summary.events_digest == after.summary.events_digest
    comparison = Comparison(*sides, changed_settings(before.summary, after.summary), same_events)
    shared_alerts: set[tuple[str, str]] = set()
    for pair in _pairs(runs):
        for side, post in zip(sides, pair, strict=True):
            side.posts += post is not None
            side.flagged += post is not None and post.flagged
        if (old := pair[0]) and (new := pair[1]):
            comparison.shared_posts += 1
            if old.alert and new.alert:
                shared_alerts.add((old.alert, new.alert))
            if old.flagged != new.flagged:
                _note_flag(sides[new.flagged], old, new, examples)
    if not comparison.shared_posts:
        raise SourceError("the runs have no post in common; replay the same files, under the same names, in both")
    for place, (side, run) in enumerate(zip(sides, runs, strict=True)):
        _note_alerts(side, run, {own[place] for own in shared_alerts}, examples)
        try:
            if (false := false_labels(run, misinformation)) is not None:
                side.rates = Accuracy(run, false).rates()
        except SourceError as error:
            comparison.labels_note = str(error)
    # Where an alert has split, its earliest part counts.
    told = {old: after.told[new] for old, new in sorted(shared_alerts, key=lambda own: -after.told[own[1]])}
    shifts = [shift for old, time in told.items() if (shift := time - before.told[old])]
    later = Counter(shift > 0 for shift in shifts)
    comparison.alerts_earlier, comparison.alerts_later = later[False], later[True]
    comparison.median_shift_seconds = median(shifts) if shifts else None
    return comparison


def _pairs(runs: Collection[Results]) -> Iterator[tuple[Row[Any] | None, Row[Any] | None]]:
    """Both stores are read in order of id, so memory does not grow with the posts."""
    alerted = posts.outerjoin(narratives, (narratives.c.id == posts.c.narrative_id) & narratives.c.alert_open)
    columns = select(*posts.c["id", "flagged", "probability", "text"], narratives.c.id.label("alert"))
    in_order = columns.select_from(alerted).where(IS_POST).order_by(posts.c.id)

    def rows(place: int, run: Results) -> Iterator[tuple[str, int, Any]]:
        return ((row.id, place, row) for row in run.connection.execute(in_order))

    for _, same in groupby(merge(*(rows(*own) for own in enumerate(runs))), itemgetter(0)):
        found = {place: row for _, place, row in same}
        yield found.get(0), found.get(1)


def _note_flag(side: Side, old: Row[Any], new: Row[Any], examples: int) -> None:
    side.only_flagged += 1
    changed = [*side.only_flagged_examples, ChangedPost(new.id, old.probability, new.probability, excerpt(new.text))]
    side.only_flagged_examples = nlargest(examples, changed, lambda own: abs((own.after or 0) - (own.before or 0)))


def _note_alerts(side: Side, run: Results, shared: Collection[str], examples: int) -> None:
    size = narratives.c.post_count + narratives.c.reach
    standing = select(narratives).where(narratives.c.alert_open).order_by(size.desc(), narratives.c.id)
    for own in (NarrativeRow(*row) for row in run.connection.execute(standing)):
        side.alerts += 1
        side.only_alerts += own.id not in shared
        if own.id not in shared and side.only_alerts <= examples:
            side.only_alert_examples.append(ChangedAlert(alert_id(own), own.post_count, own.reach, excerpt(own.claim)))
