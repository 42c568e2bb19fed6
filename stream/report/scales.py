"""Round steps for bins and axes."""

from math import floor, log10

DAY = 86_400
_TIME_STEPS = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 10_800, 21_600, 43_200, DAY)


def round_step(at_least: float) -> float:
    power = 10.0 ** floor(log10(at_least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= at_least)


def time_step(at_least: float) -> float:
    """In seconds."""
    return next((step for step in _TIME_STEPS if step >= at_least), 0) or round_step(at_least / DAY) * DAY


def duration(seconds: float) -> str:
    units = ((DAY, "day"), (3600, "hour"), (60, "minute"))
    size, unit = next((own for own in units if abs(seconds) >= own[0]), (1, "second"))
    number = f"{seconds / size:,.1f}".removesuffix(".0")
    return f"{number} {unit}{'' if number == '1' else 's'}"
