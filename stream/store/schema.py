"""The store's tables and their rows. Times are seconds since 1970. A change here needs a migration."""

from dataclasses import dataclass, field
from typing import Any, TypedDict

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, MetaData, Table

from stream.store.text import AnyText as Text

metadata = MetaData()
EVIDENCE_TO_COME = "Evidence from Wikipedia has yet to be gathered."


class Tally(TypedDict):
    """One kind of response to one post."""

    seen: int
    """Single responses, with their velocity as of the latest one."""
    velocity: float
    seen_at: float | None
    reports: list[list[float]]
    """Recent running totals as [time, total], oldest first."""
    peak: list[float] | None
    """The first report of the highest total."""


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
    tallies: dict[str, Tally] | None = None
    reach: int = 0
    velocity: float = 0.0
    active_at: float | None = None
    arrived_at: float = 0.0
    lang: str | None = None
    followers: int | None = None
    verified: bool | None = None
    matches: list[dict[str, Any]] | None = None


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
    Column("tallies", JSON(none_as_null=True)),
    Column("reach", BigInteger, nullable=False),
    Column("velocity", Double, nullable=False),
    Column("active_at", Double),
    Column("arrived_at", Double, nullable=False, index=True),
    Column("lang", Text),
    Column("followers", BigInteger),
    Column("verified", Boolean),
    Column("matches", JSON(none_as_null=True)),
)
_FLAGGED = posts.c.narrative_id.is_not(None)
for _order in (("created_at", "id"), ("active_at",), ("propagation",)):
    Index(
        f"ix_members_by_{_order[0]}",
        *posts.c["narrative_id", *_order],
        sqlite_where=_FLAGGED,
        postgresql_where=_FLAGGED,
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
    earliest: list[list[Any]] = field(default_factory=list)
    """The first posts as [created_at, id], oldest first."""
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
    matches: list[dict[str, Any]] | None = None
    finding: dict[str, Any] | None = None

    @property
    def post_ids(self) -> list[str]:
        return [post_id for _, post_id in self.earliest]


narratives = Table(
    "narratives",
    metadata,
    Column("id", Text, primary_key=True),
    Column("claim", Text, nullable=False),
    Column("reasons", JSON, nullable=False),
    Column("model", Text, nullable=False),
    Column("earliest", JSON, nullable=False),
    Column("post_count", BigInteger, nullable=False),
    Column("authors", BigInteger, nullable=False),
    Column("reach", BigInteger, nullable=False),
    Column("probability_sum", Double, nullable=False),
    Column("propagation", Double, nullable=False),
    Column("velocity", Double, nullable=False),
    Column("active_at", Double, index=True),
    Column("alert_open", Boolean, nullable=False),
    Column("alert_outdated", Boolean, nullable=False, index=True),
    Column("alert_revision", Integer, nullable=False),
    Column("alert_size", BigInteger, nullable=False),
    Column("alert_cause", Text, nullable=False),
    Column("matches", JSON(none_as_null=True)),
    Column("finding", JSON(none_as_null=True)),
)
AWAITS_EVIDENCE = narratives.c.alert_open & narratives.c.finding.is_(None)
Index("ix_awaiting_evidence", narratives.c.id, sqlite_where=AWAITS_EVIDENCE, postgresql_where=AWAITS_EVIDENCE)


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


@dataclass
class ClaimRow:
    """A removed claim keeps its id and revision, so that the posts that it flagged are found."""

    id: str
    revision: int = 0
    fact_check: str | None = None
    vector: bytes | None = None


claims = Table(
    "claims",
    metadata,
    Column("id", Text, primary_key=True),
    Column("revision", BigInteger, nullable=False, index=True),
    Column("fact_check", Text),
    Column("vector", LargeBinary),
)


@dataclass
class WriterRow:
    """The one row that every transaction locks. It holds whatever there is only one of."""

    store_id: str
    turn: int
    """Counts transactions, so that a writer can tell whether another has written since it did."""
    clock: float | None
    recent_times: list[float]
    bank_revision: int = 0
    recheck_since: int | None = None
    """The oldest revision of the bank that stored posts may have been matched against, unless it is the latest."""
    recheck_requests: int = 0
    evidence_note: str = EVIDENCE_TO_COME
    evidence_hour: int = 0
    evidence_spent: int = 0

    def ask_for_recheck(self, since: int) -> None:
        self.recheck_since = since if self.recheck_since is None else min(self.recheck_since, since)
        self.recheck_requests += 1


writer = Table(
    "writer",
    metadata,
    Column("store_id", Text, primary_key=True),
    Column("turn", BigInteger, nullable=False),
    Column("clock", Double),
    Column("recent_times", JSON, nullable=False),
    Column("bank_revision", BigInteger, nullable=False),
    Column("recheck_since", BigInteger),
    Column("recheck_requests", BigInteger, nullable=False),
    Column("evidence_note", Text, nullable=False),
    Column("evidence_hour", BigInteger, nullable=False),
    Column("evidence_spent", BigInteger, nullable=False),
)

# Alert events that are decided but not yet published.
outbox = Table(
    "outbox",
    metadata,
    Column("position", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("event_id", Text, nullable=False, unique=True),
    Column("event", LargeBinary, nullable=False),
)
