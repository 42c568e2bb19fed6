"""The store's tables and their rows. Times are seconds since 1970. A change here needs a migration."""

from dataclasses import dataclass, field

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, MetaData, Table, Text

metadata = MetaData()


@dataclass
class PostRow:
    """Also made, without a text, by engagement or a delete that arrives before its post."""

    id: str
    text: str | None = None
    deleted: bool = False
    created_at: float | None = None
    edited_at: float | None = None
    author_id: str | None = None
    cps: float = 0.0
    probability: float | None = None
    propagation: float = 0.0
    narrative_id: str | None = None
    reasons: list[str] | None = None
    reach: int = 0
    velocity: float = 0.0
    active_at: float | None = None


posts = Table(
    "posts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("text", Text),
    Column("deleted", Boolean, nullable=False),
    Column("created_at", Double, index=True),
    Column("edited_at", Double),
    Column("author_id", Text),
    Column("cps", Double, nullable=False),
    Column("probability", Double),
    Column("propagation", Double, nullable=False),
    Column("narrative_id", Text),
    Column("reasons", JSON(none_as_null=True)),
    Column("reach", BigInteger, nullable=False),
    Column("velocity", Double, nullable=False),
    Column("active_at", Double),
)
Index("ix_posts_narrative", posts.c.narrative_id, posts.c.created_at, sqlite_where=posts.c.narrative_id.is_not(None))


@dataclass
class TallyRow:
    """One kind of response to one post: the highest total reported, and the single ones seen."""

    post_id: str
    kind: str
    reported: int = 0
    reported_at: float | None = None
    seen: int = 0


tallies = Table(
    "tallies",
    metadata,
    Column("post_id", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("reported", BigInteger, nullable=False),
    Column("reported_at", Double),
    Column("seen", BigInteger, nullable=False),
)


@dataclass
class ResponseRow:
    """A comment, repost or like, kept so that it counts once."""

    post_id: str
    kind: str
    id: str
    created_at: float | None = None
    deleted: bool = False
    parent_id: str | None = None
    author_id: str | None = None
    text: str | None = None


responses = Table(
    "responses",
    metadata,
    Column("post_id", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("created_at", Double),
    Column("deleted", Boolean, nullable=False),
    Column("parent_id", Text),
    Column("author_id", Text),
    Column("text", Text),
)


@dataclass
class NarrativeRow:
    id: str
    claim: str = ""
    reasons: list[str] = field(default_factory=list)
    model: str = ""
    post_ids: list[str] = field(default_factory=list)
    post_count: int = 0
    authors: int = 0
    reach: int = 0
    probability_sum: float = 0.0
    propagation: float = 0.0
    velocity: float = 0.0
    active_at: float | None = None
    alert_open: bool = False
    alert_outdated: bool = False
    alert_revision: int = 0
    alert_size: int = 0
    alert_cause: str = ""


narratives = Table(
    "narratives",
    metadata,
    Column("id", Text, primary_key=True),
    Column("claim", Text, nullable=False),
    Column("reasons", JSON, nullable=False),
    Column("model", Text, nullable=False),
    Column("post_ids", JSON, nullable=False),
    Column("post_count", BigInteger, nullable=False),
    Column("authors", BigInteger, nullable=False),
    Column("reach", BigInteger, nullable=False),
    Column("probability_sum", Double, nullable=False),
    Column("propagation", Double, nullable=False),
    Column("velocity", Double, nullable=False),
    Column("active_at", Double, index=True),
    Column("alert_open", Boolean, nullable=False),
    Column("alert_outdated", Boolean, nullable=False),
    Column("alert_revision", Integer, nullable=False),
    Column("alert_size", BigInteger, nullable=False),
    Column("alert_cause", Text, nullable=False),
)


@dataclass
class AuthorshipRow:
    narrative_id: str
    author_id: str
    post_count: int = 0


authorships = Table(
    "authorships",
    metadata,
    Column("narrative_id", Text, primary_key=True),
    Column("author_id", Text, primary_key=True),
    Column("post_count", BigInteger, nullable=False),
)

# Alert events that are decided but not yet published.
outbox = Table(
    "outbox",
    metadata,
    Column("position", Integer, primary_key=True),
    Column("alert_id", Text, nullable=False),
    Column("event", LargeBinary, nullable=False),
)
