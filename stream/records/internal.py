"""The records that pass between stages."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import blake2b
from typing import NamedTuple, cast

from detectors.replies.labels import ReplyStance
from detectors.text.cleaning import CleanText
from detectors.text.features import TextFeatures
from stream.records.inputs import Event, Post
from stream.records.outputs import DeadLetter, Score

LOOK = "pdq:"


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
    arrived: float = 0.0
    """When a live driver took it in. Retention counts from here."""
    stance: ReplyStance | None = None
    """Of a comment, once the detect stage has read it."""
    folder: str | None = None
    """That of the file that it was read from, where its images may be."""

    def settled_json(self) -> str:
        """The event with its id and time filled in, so that it means the same when it is sent again."""
        settled = {"id": self.id, "created_at": datetime.fromtimestamp(self.time, UTC)}
        return self.event.model_copy(update=settled).model_dump_json(exclude_none=True)

    def dead_letter(self, stage: str, cause: str) -> DeadLetter:
        return self.origin.dead_letter(self.settled_json(), stage, cause)


@dataclass(frozen=True, slots=True)
class _AboutPost:
    received: Received

    @property
    def post(self) -> Post:
        return cast(Post, self.received.event)


@dataclass(frozen=True, slots=True)
class Images:
    keys: list[str] = field(default_factory=list)
    """Hashes of addresses and, after LOOK, perceptual hashes."""
    faults: list[str] = field(default_factory=list)
    pictures: list[str] = field(default_factory=list)
    """In base64."""


@dataclass(frozen=True, slots=True)
class Featured(_AboutPost):
    features: TextFeatures
    images: Images | None = None


@dataclass(frozen=True)
class Signature:
    """What ties a post to the others that make its claim. It holds hashes and no text."""

    wording: str
    sketch: str | None = None
    phrases: str | None = None
    """Shared by near copies."""
    check: str | None = None
    """The claim of the fact-check that flags it."""
    confirmed_in: str | None = None
    """The alert whose confirmed claim flags it."""


def key_of(text: str) -> str:
    return blake2b(text.encode(), digest_size=8).hexdigest()


def wording_key(text: CleanText, raw: str) -> str:
    return key_of(" ".join(text.words) or raw)


@dataclass(frozen=True, slots=True)
class Scored(_AboutPost):
    score: Score
    signature: Signature | None
    """Set on flagged posts."""
    bank_revision: int = 0
    """Of the store's own bank, when the post was matched against it."""
    image_keys: list[str] | None = None


Record = Received | Featured | Scored | DeadLetter
"""A stage passes on, in place, whatever is not its concern."""


def received_of(record: Received | Featured | Scored) -> Received:
    return record if isinstance(record, Received) else record.received
