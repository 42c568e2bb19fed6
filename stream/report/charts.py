"""Lays out plots for the template to draw as SVG. Positions are shares of the plot, from its lower left corner."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from math import ceil
from typing import NamedTuple

from stream.report.scales import DAY, round_step, time_step
from stream.report.traffic import Histogram

Ticks = list[tuple[float, str]]
Point = tuple[float, float]

_PERCENTS: Ticks = [(step / 4, f"{step / 4:.0%}") for step in range(5)]
_Y_TICKS, _X_TICKS, _MOST_POINTS = 4, 7, 400
_DELAYS = {"at once": 0, "< 1 min": 1, "< 10 min": 60, "< 1 h": 600, "< 6 h": 3600, "< 1 day": 21_600, "later": DAY}


class Bar(NamedTuple):
    series: str
    left: float
    width: float
    top: float
    height: float
    tip: str


@dataclass(frozen=True)
class Chart:
    x_ticks: Ticks
    y_ticks: Ticks
    bars: Sequence[Bar] = ()
    lines: Mapping[str, Sequence[Point]] = field(default_factory=dict)
    dots: Sequence[tuple[float, float, str]] = ()


def moment(seconds: float, pattern: str = "%Y-%m-%d %H:%M:%S") -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime(pattern)


def over_time(volume: Histogram, *series: str) -> Chart:
    length = volume.step * len(volume.counts["alerts"])
    step = max(volume.step, time_step(length / _X_TICKS))
    pattern = "%Y-%m-%d" if step >= DAY else "%d %b %H:%M" if step >= 3600 else "%H:%M" if step >= 60 else "%H:%M:%S"
    return _histogram(volume, series, step, lambda time: moment(time, pattern), moment)


def of_cps(cps: Histogram) -> Chart:
    step = max(cps.step, round_step(cps.step * len(cps.counts["passed"]) / _X_TICKS))
    return _histogram(cps, ("flagged", "passed"), step, "{:g}".format, "CPS {:g}".format)


def of_delays(delays: Sequence[float]) -> Chart:
    counts, names = Counter(bisect_right(list(_DELAYS.values()), delay) - 1 for delay in delays), list(_DELAYS)
    ticks = [((place + 0.5) / len(names), name) for place, name in enumerate(names)]
    return _bars({"alerts": [counts[place] for place in range(len(names))]}, names, ticks)


def precision_recall(curve: Sequence[Point], recall: float | None, precision: float | None) -> Chart:
    dots = [(recall, precision, "This run")] if recall is not None and precision is not None else []
    thinned = [*curve[:: ceil(len(curve) / _MOST_POINTS)], curve[-1]]
    return Chart(_PERCENTS, _PERCENTS, lines={"guide": [(0, curve[-1][1]), curve[-1]], "curve": thinned}, dots=dots)


def calibration(bins: Sequence[tuple[float, float, int]]) -> Chart:
    dots = [(mean, share, f"{count:,} posts, mean {mean:.0%}, {share:.0%} false") for mean, share, count in bins]
    return Chart(_PERCENTS, _PERCENTS, lines={"guide": [(0, 0), (1, 1)], "curve": [own[:2] for own in bins]}, dots=dots)


def _histogram(
    data: Histogram, series: Sequence[str], step: float, tick: Callable[[float], str], name: Callable[[float], str]
) -> Chart:
    bins = len(data.counts[series[0]])
    marks = range(ceil(data.start / step), int((data.start + bins * data.step) // step) + 1)
    ticks = [((mark * step - data.start) / (bins * data.step), tick(mark * step)) for mark in marks]
    names = [f"From {name(data.start + place * data.step)}" for place in range(bins)]
    return _bars({own: data.counts[own] for own in series}, names, ticks)


def _bars(stacked: Mapping[str, Sequence[int]], names: Sequence[str], x_ticks: Ticks) -> Chart:
    highest = max(1, *map(sum, zip(*stacked.values(), strict=True)))
    step = ceil(round_step(highest / _Y_TICKS))
    top, bars = ceil(highest / step) * step, []
    for place, name in enumerate(names):
        reached, tip = 0, ", ".join(f"{counts[place]:,} {series}" for series, counts in stacked.items())
        for series, counts in stacked.items():
            reached += counts[place]
            if counts[place]:
                shape = (place / len(names), 1 / len(names), reached / top, counts[place] / top)
                bars.append(Bar(series, *shape, f"{name}: {tip}"))
    return Chart(x_ticks, [(value / top, f"{value:,}") for value in range(0, top + 1, step)], bars)
