"""How a run's scores and alerts compare with its posts' labels."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import compress
from math import sqrt
from statistics import median
from typing import NamedTuple

from sqlalchemy import ColumnElement, Integer, cast, func, select

from stream.drivers.embedded.run_store import labels
from stream.report.results import IS_POST, Results, excerpt
from stream.sources.identity import FIRST_REAL_TIME
from stream.sources.labelled import spelling, truth_of
from stream.store.schema import narratives, posts

RARE_SHARE = 0.01
_CALIBRATION_BINS, _MISTAKES_LISTED, _MOST_LABELS = 10, 8, 1000
_Z_95 = 1.96
_CORPUS_LABELS = {"fake", "real"}
_LABELLED = posts.join(labels, labels.c.post_id == posts.c.id)


class Level(NamedTuple):
    """The labelled posts that have one probability. It has four digits, so there are few levels in any run."""

    probability: float | None
    flagged: bool
    false: int
    sound: int


@dataclass(frozen=True)
class Rates:
    """A figure that the posts cannot give is None."""

    precision: float | None
    recall: float | None
    false_alarms: float | None
    rare_precision: float | None
    """If only RARE_SHARE of the posts were false."""
    rare_precision_at_worst: float | None
    """With false alarms at the top of their 95% interval."""


@dataclass(frozen=True)
class Mistake:
    id: str
    probability: float
    label: str
    text: str


@dataclass(frozen=True)
class AlertOutcomes:
    """Of the alerts that stand, by the labels of most of their posts."""

    false: int
    sound: int
    false_posts_covered: int
    delays: list[float]
    """From the first post of each false narrative to its alert, in seconds, shortest first."""

    @property
    def median_delay(self) -> float | None:
        return median(self.delays) if self.delays else None


def false_labels(results: Results, named: Collection[str]) -> list[str] | None:
    """Those that mark misinformation. None without labels, and an error if it is not clear which."""
    present = results.connection.scalars(select(labels.c.label).distinct().limit(_MOST_LABELS)).all()
    chosen = set(map(spelling, named))
    # How a known corpus wrote these two is not stored, so a name that fits no other label is taken to be that.
    settled = set() if chosen & _CORPUS_LABELS else _CORPUS_LABELS
    known = [(label, label if label in settled else None) for label in present]
    truth = truth_of(known, set() if settled.issuperset(present) else chosen)
    return sorted(compress(present, truth)) if present else None


class Accuracy:
    """A post that was not judged counts as not flagged."""

    def __init__(self, results: Results, false: list[str]) -> None:
        self._results, self._is_false = results, labels.c.label.in_(false)
        self._counts = (false_count := func.sum(cast(self._is_false, Integer)), func.count() - false_count)
        level = posts.c["probability", "flagged"]
        grouped = select(*level, *self._counts).select_from(_LABELLED).where(IS_POST).group_by(*level)
        rows = results.connection.execute(grouped.order_by(posts.c.probability.desc()))
        self._levels = list(map(Level._make, rows))
        self.false, self.sound = _totals(self._levels)

    def rates(self, threshold: float = 0) -> Rates:
        """As flagged, or under a higher threshold."""
        caught, alarms = _totals([own for own in self._levels if own.flagged and (own.probability or 0) >= threshold])
        recall, alarm_rate = _share(caught, self.false), _share(alarms, self.sound)
        if recall is None or alarm_rate is None:
            return Rates(None, recall, alarm_rate, None, None)
        rare = (
            _share(RARE_SHARE * recall, RARE_SHARE * recall + (1 - RARE_SHARE) * rate)
            for rate in (alarm_rate, _upper_bound(alarm_rate, self.sound))
        )
        return Rates(_share(caught, caught + alarms), recall, alarm_rate, *rare)

    def curve(self) -> list[tuple[float, float]]:
        """Recall and precision as the threshold falls."""
        points, caught, flagged = {}, 0, 0
        for level in self._levels if self.false and self.sound else ():
            caught, flagged = caught + level.false, flagged + level.false + level.sound
            points[level.probability] = (caught / self.false, caught / flagged)
        return list(points.values())

    def calibration(self) -> list[tuple[float, float, int]]:
        """For each tenth of probability: its mean, the share of posts that are false, and their number."""
        bins: dict[int, list[float]] = {}
        for probability, _, false, sound in self._levels:
            if probability is not None:
                sums = bins.setdefault(min(int(probability * _CALIBRATION_BINS), _CALIBRATION_BINS - 1), [0, 0, 0])
                sums[:] = sums[0] + probability * (false + sound), sums[1] + false, sums[2] + false + sound
        return [(total / count, false / count, int(count)) for total, false, count in reversed(bins.values())]

    def false_alarms(self) -> list[Mistake]:
        return self._mistakes(posts.c.flagged & ~self._is_false, posts.c.probability.desc())

    def misses(self) -> list[Mistake]:
        return self._mistakes(~posts.c.flagged & self._is_false, posts.c.probability.asc())

    def alerts(self) -> AlertOutcomes:
        alerted = _LABELLED.join(narratives, narratives.c.id == posts.c.narrative_id)
        first = func.json_extract(narratives.c.earliest, "$[0][0]")
        each = select(narratives.c.id, first, *self._counts).select_from(alerted).where(narratives.c.alert_open)
        delays, rightful, mistaken, covered = [], 0, 0, 0
        for name, first_seen, false, sound in self._results.connection.execute(each.group_by(narratives.c.id)):
            covered += false
            if false > sound:
                rightful, told = rightful + 1, self._results.told[name]
                if not first_seen < FIRST_REAL_TIME <= told:
                    delays.append(max(0, told - first_seen))
            else:
                mistaken += 1
        return AlertOutcomes(rightful, mistaken, covered, sorted(delays))

    def _mistakes(self, wrong: ColumnElement[bool], order: ColumnElement[float]) -> list[Mistake]:
        """Each wording once."""
        columns = (func.min(posts.c.id), posts.c.probability, labels.c.label, posts.c.text)
        worst = select(*columns).select_from(_LABELLED).where(wrong, posts.c.probability.is_not(None))
        rows = self._results.connection.execute(worst.group_by(posts.c.text).order_by(order).limit(_MISTAKES_LISTED))
        return [Mistake(name, probability, label, excerpt(text)) for name, probability, label, text in rows]


def _totals(levels: Collection[Level]) -> tuple[int, int]:
    return sum(own.false for own in levels), sum(own.sound for own in levels)


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _upper_bound(rate: float, count: int) -> float:
    """Wilson's, which is above zero even where no false alarm was seen."""
    spread = _Z_95**2 / count
    return (rate + spread / 2 + sqrt(spread * rate * (1 - rate) + spread**2 / 4)) / (1 + spread)
