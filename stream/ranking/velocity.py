"""Observed velocity: events an hour, with each event's weight fading by a factor of e an hour."""

from math import exp, expm1
from typing import Protocol

_HOUR = 3600


class Moving(Protocol):
    velocity: float
    """As of `active_at`."""
    active_at: float | None


def velocity_at(row: Moving, time: float) -> float:
    return 0.0 if row.active_at is None else row.velocity * _fading(time - row.active_at)


def add_activity(row: Moving, weight: float, time: float) -> None:
    """Adds events at `time`. The order of calls does not change the result."""
    latest = time if row.active_at is None else max(time, row.active_at)
    row.velocity = max(0.0, velocity_at(row, latest) + weight * _fading(latest - time))
    row.active_at = latest


def weight_of_growth(growth: int, seconds: float) -> float:
    """The weight now of events spread evenly over the last `seconds`, as between two running totals."""
    return growth * -expm1(-seconds / _HOUR) / (seconds / _HOUR) if seconds > 0 else growth


def _fading(seconds: float) -> float:
    return exp(-max(0.0, seconds) / _HOUR)
