"""The tables that record what was announced and decided. A change here needs a migration."""

from dataclasses import dataclass

from sqlalchemy import JSON, BigInteger, Column, Double, LargeBinary, Table

from stream.store.schema import metadata
from stream.store.text import AnyText as Text

# Every alert event, in the order decided. The topic, each webhook and each subscriber reads it at its own pace.
alert_events = Table(
    "alert_events",
    metadata,
    Column("position", BigInteger, primary_key=True, autoincrement=False),
    Column("event", LargeBinary, nullable=False),
    Column("quoted_post", Text, index=True),
    Column("examined_post", Text, index=True),
    Column("arrived_at", Double, nullable=False, index=True),
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("webhook", Text, primary_key=True),
    Column("position", BigInteger, nullable=False),
    Column("failure", Text),
    Column("failed_at", Double),
    Column("skipped", BigInteger, nullable=False),
)

rankings = Table(
    "rankings",
    metadata,
    Column("list", Text, primary_key=True),
    Column("ranking", LargeBinary, nullable=False),
)

# The dead letters on Kafka that hold a post or a comment, so that a delete can find them.
letters = Table(
    "letters",
    metadata,
    Column("key", Text, primary_key=True),
    Column("post_id", Text, nullable=False),
    Column("comment_id", Text),
    Column("erased", LargeBinary, nullable=False),
    Column("erased_at", Double),
    Column("arrived_at", Double, nullable=False),
)


@dataclass
class ReviewRow:
    """One line of the audit log."""

    id: str
    position: int = 0
    time: float = 0.0
    narrative_id: str = ""
    post_id: str | None = None
    decision: str = ""
    reviewer: str | None = None
    note: str | None = None
    claim: str | None = None


reviews = Table(
    "reviews",
    metadata,
    Column("id", Text, primary_key=True),
    Column("position", BigInteger, nullable=False, index=True),
    Column("time", Double, nullable=False),
    Column("narrative_id", Text, nullable=False, index=True),
    Column("post_id", Text),
    Column("decision", Text, nullable=False),
    Column("reviewer", Text),
    Column("note", Text),
    Column("claim", Text),
)


@dataclass
class ExampleRow:
    """A post as it was when its narrative was decided on. It outlasts retention, but not a delete."""

    narrative_id: str
    post_id: str
    place: int = 0
    text: str | None = None
    images: list[str] | None = None


examples = Table(
    "examples",
    metadata,
    Column("narrative_id", Text, primary_key=True),
    Column("post_id", Text, primary_key=True, index=True),
    Column("place", BigInteger, nullable=False),
    Column("text", Text, nullable=False),
    Column("images", JSON(none_as_null=True)),
)
