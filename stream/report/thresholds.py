"""Which of a run's alerts would still stand under a higher threshold, if its posts were grouped as they are."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from math import inf
from operator import attrgetter
from typing import Any

from sqlalchemy import Row, case, select

from stream.ranking.policy import Policy
from stream.report.results import Results
from stream.settings import Settings
from stream.store.schema import NarrativeRow, narratives, posts

# Probabilities have four digits.
_DIGITS = 4
# No threshold moves a post that a fact-check, its replies or a reviewer put in its narrative.
_FIXED = posts.c.fact_checked | posts.c.reviewed | ~posts.c.flagged


class Thresholds:
    def __init__(self, results: Results) -> None:
        self.own: float = results.summary.settings["threshold"]
        policy = Policy(Settings.model_construct(**results.summary.settings))
        standing = select(narratives).where(narratives.c.alert_open).order_by(narratives.c.id)
        level = case((_FIXED, inf), else_=posts.c.probability).label("level")
        parts = posts.c["narrative_id", "author_id", "reach", "propagation", "flagged", "disputed", "watched"]
        members = select(level, *parts).where(posts.c.narrative_id.in_(standing.with_only_columns(narratives.c.id)))
        strongest_first = results.connection.execute(members.order_by(posts.c.narrative_id, level.desc()))
        groups = groupby(strongest_first, attrgetter("narrative_id"))
        self._highest = sorted(
            max(self.own, _highest_threshold(policy, NarrativeRow(*row), own))
            for row, (_, own) in zip(results.connection.execute(standing), groups, strict=True)
        )

    def alerts_at(self, threshold: float) -> int:
        return len(self._highest) - bisect_left(self._highest, threshold)

    def lowest_for(self, alerts: int) -> float | None:
        """From the run's own up. None if more than that many stand under any."""
        if len(self._highest) <= alerts:
            return self.own
        threshold = round(self._highest[-alerts - 1] + 10**-_DIGITS, _DIGITS)
        return threshold if threshold < 1 else None


def _highest_threshold(policy: Policy, narrative: NarrativeRow, members: Iterable[Row[Any]]) -> float:
    """Adds its posts one by one until the rule holds."""
    counts = {"post_count": 0, "flagged_count": 0, "disputed_count": 0, "watched_count": 0, "authors": 0, "reach": 0}
    part, authors = replace(narrative, propagation=0.0, **counts), set()  # type: ignore[arg-type]
    for post in members:
        part.post_count += 1
        part.flagged_count += post.flagged
        part.disputed_count += post.disputed
        part.watched_count += post.watched
        part.authors += post.author_id is None or post.author_id not in authors
        part.reach += post.reach
        part.propagation = max(part.propagation, post.propagation)
        authors.add(post.author_id)
        if policy.cause(part):
            return float(post.level)
    return 0.0
