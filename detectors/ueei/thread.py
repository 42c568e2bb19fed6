"""What UEEI is given, and what it gives back."""

from collections.abc import Sequence
from typing import NamedTuple

LATEST_COMMENTS = 200
"""Of a longer thread, only these are given."""


class Thread(NamedTuple):
    text: str
    """Its first line is its title, if it has one."""
    comments: Sequence[str] = ()
    """Oldest first."""
    evidence: Sequence[str] = ()
    """Sentences, the best first."""


class Voice(NamedTuple):
    """A viewpoint, by its most typical comment."""

    comment: int
    share: float
    """Of the comments that were read."""
    weight: float


class Assessment(NamedTuple):
    """Weights are the network's attention. Each list is in order of weight."""

    probability: float
    fragments: list[str]
    voices: list[Voice]
    evidence: list[tuple[int, float]]
