"""What a user may ask of a report."""

import re
from collections.abc import Collection
from typing import NamedTuple, Self

from stream.errors import SettingsError
from stream.report.scales import DAY

_PERIODS = {"hour": 3600, "day": DAY, "week": 7 * DAY}
_SPELLING = re.compile(rf"(\d{{1,9}})(?:/({'|'.join(_PERIODS)}))?")


class Budget(NamedTuple):
    alerts: int
    period: str | None = None
    """None for the whole run."""

    @classmethod
    def parse(cls, spelling: str) -> Self:
        if not (parts := _SPELLING.fullmatch(spelling.strip().lower())):
            raise SettingsError("--budget takes alerts for the whole run or for a period: 50, 5/hour, 20/day, 90/week")
        return cls(int(parts[1]), parts[2])

    def over(self, seconds: float) -> int:
        """A run shorter than the period has all of its alerts."""
        return int(self.alerts * max(1, seconds / _PERIODS[self.period])) if self.period else self.alerts

    def __str__(self) -> str:
        return f"{self.alerts:,} {f'per {self.period}' if self.period else 'in all'}"


class ReportOptions(NamedTuple):
    misinformation: Collection[str] = ()
    """The labels that mark it."""
    budget: Budget | None = None
