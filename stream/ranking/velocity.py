"""Observed velocity: events an hour, with each event's weight fading by a factor of e an hour."""

from math import exp, expm1
from typing import Protocol

HOUR = 3600


class Moving(Protocol):
    velocity: float
    """As of `active_at`."""
    active_at: float | None


def velocity_at(row: Moving, time: float) -> float:
    return faded(row.velocity, row.active_at, time)


def with_activity(velocity: float, active_at: float | None, weight: float, time: float) -> tuple[float, float]:
    """The velocity and its time after adding events at `time`. The order of calls does not change the result."""
    latest = time if active_at is None else max(time, active_at)
    return max(0.0, faded(velocity, active_at, latest) + faded(weight, time, latest)), latest


def weight_of_growth(growth: float, seconds: float) -> float:
    """The weight now of events spread evenly over the last `seconds`, as between two running totals."""
    return growth * -expm1(-seconds / HOUR) / (seconds / HOUR) if seconds > 0 else growth


def faded(weight: float, since: float | None, now: float) -> float:
    return 0.0 if since is None else weight * exp(-max(0.0, now - since) / HOUR)
