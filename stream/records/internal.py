"""The records that pass between stages."""

from dataclasses import dataclass
from typing import NamedTuple

from detectors.text.features import TextFeatures
from stream.records.inputs import Event, Post
from stream.records.outputs import DeadLetter, Score


class Origin(NamedTuple):
    source: str
    line: int

    def __str__(self) -> str:
        return f"{self.source}:{self.line}"

    def dead_letter(self, content: str, stage: str, cause: str, *, truncated: bool = False) -> DeadLetter:
        # Bytes that would not decode are kept, spelt as \xNN.
        printable = content.encode(errors="surrogateescape").decode(errors="backslashreplace")
        return DeadLetter(
            input=printable, truncated=truncated, source=self.source, line=self.line, stage=stage, cause=cause
        )


@dataclass(frozen=True, slots=True)
class Received:
    """An event with its identity and time settled."""

    event: Event
    id: str
    time: float
    """Event time, in seconds since 1970."""
    origin: Origin
    size: int = 0
    """Characters in the record as it was read."""
    repeated_id: bool = False
    future_time: bool = False


@dataclass(frozen=True, slots=True)
class Featured:
    received: Received
    post: Post
    features: TextFeatures


@dataclass(frozen=True, slots=True)
class Scored:
    received: Received
    post: Post
    score: Score
    narrative_id: str | None
    """Set on flagged posts."""


Record = Received | Featured | Scored | DeadLetter
"""A stage passes on, in place, whatever is not its concern."""
