"""The tables that the pipeline keeps up to date. Times are seconds since 1970. A change here needs a migration."""

from dataclasses import dataclass, field
from typing import Any, TypedDict

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
)

from detectors.replies.labels import ReplyStance
from stream.records.outputs import Decision
from stream.store.text import AnyText as Text

metadata = MetaData()
REPLY = "reply"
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
    url: str | None = None
    cps_complexity: float = 0.0
    cps_emotion: float = 0.0
    cps_virality: float = 0.0
    flagged: bool = False
    words: list[str] | None = None
    signature: dict[str, Any] | None = None
    fact_checked: bool = False
    """The first of its matches flags it."""
    watched: bool = False
    stances: dict[ReplyStance, int] | None = None
    surged: bool = False
    disputed: bool = False
    reviewed: bool = False
    """It is in its narrative only because of a decision, on it or on one of its images."""
    images: list[str] | None = None
    suspect_image: bool = False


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
    Column("url", Text),
    Column("cps_complexity", Double, nullable=False),
    Column("cps_emotion", Double, nullable=False),
    Column("cps_virality", Double, nullable=False),
    Column("flagged", Boolean, nullable=False),
    Column("words", JSON(none_as_null=True)),
    Column("signature", JSON(none_as_null=True)),
    Column("fact_checked", Boolean, nullable=False),
    Column("watched", Boolean, nullable=False),
    Column("stances", JSON(none_as_null=True)),
    Column("surged", Boolean, nullable=False),
    Column("disputed", Boolean, nullable=False),
    Column("reviewed", Boolean, nullable=False),
    Column("images", JSON(none_as_null=True)),
    Column("suspect_image", Boolean, nullable=False),
    Index("ix_posts_by_cps", "cps", "id", "created_at"),
)


def _index_where(name: str, condition: ColumnElement[bool], *columns: Column[Any]) -> None:
    Index(name, *columns, sqlite_where=condition, postgresql_where=condition)


for _order in (("created_at", "id"), ("active_at",), ("propagation",), ("reach", "id")):
    _index_where(f"ix_members_by_{_order[0]}", posts.c.narrative_id.is_not(None), *posts.c["narrative_id", *_order])
FLAGGED, DISPUTED = posts.c.flagged.is_(True), posts.c.disputed.is_(True)
_index_where("ix_flagged_by_cps", FLAGGED, *posts.c["cps", "id"])
_index_where("ix_disputed_by_cps", DISPUTED, *posts.c["cps", "id"])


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
    stance: ReplyStance | None = None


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
    Column("stance", Text),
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
    flagged_count: int = 0
    disputed_count: int = 0
    watched_count: int = 0
    stances: dict[ReplyStance, int] | None = None
    burst: bool = False
    checked_post: str | None = None
    """A post that a fact-check flags. The matches are its, or else the earliest post's."""
    standing: float = 0.0
    """Orders narratives by priority."""
    established: bool = False
    """It is more than one post that nobody has been told of."""
    alert_deferred: bool = False
    alert_position: int | None = None
    """Of its latest event."""
    restated_at: float | None = None
    """When its alert last had an event for a new claim."""
    merged_into: str | None = None
    decision: Decision | None = None
    decided_at: float | None = None
    decided_claim: str | None = None
    suspect_image_count: int = 0
    examination: dict[str, Any] | None = None
    examined_at: float | None = None
    examination_due: bool = False
    """Its comments have changed since."""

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
    Column("flagged_count", BigInteger, nullable=False),
    Column("disputed_count", BigInteger, nullable=False),
    Column("watched_count", BigInteger, nullable=False),
    Column("stances", JSON(none_as_null=True)),
    Column("burst", Boolean, nullable=False),
    Column("checked_post", Text),
    Column("standing", Double, nullable=False),
    Column("established", Boolean, nullable=False),
    Column("alert_deferred", Boolean, nullable=False),
    Column("alert_position", BigInteger, index=True),
    Column("restated_at", Double),
    Column("merged_into", Text),
    Column("decision", Text),
    Column("decided_at", Double),
    Column("decided_claim", Text),
    Column("suspect_image_count", BigInteger, nullable=False),
    Column("examination", JSON(none_as_null=True)),
    Column("examined_at", Double),
    Column("examination_due", Boolean, nullable=False),
    Index("ix_narratives_by_standing", "standing", "id"),
)
AWAITS_EVIDENCE = narratives.c.alert_open & narratives.c.finding.is_(None)
AWAITS_EXAMINATION = narratives.c.alert_open & narratives.c.examination_due
DEFERRED = narratives.c.alert_deferred.is_(True)
_index_where("ix_awaiting_evidence", AWAITS_EVIDENCE, *narratives.c["standing", "id"])
_index_where("ix_awaiting_examination", AWAITS_EXAMINATION, *narratives.c["standing", "id"])
_index_where("ix_deferred", DEFERRED, narratives.c.standing)


@dataclass
class LinkRow:
    """Leads from one part of a signature to a narrative, for as long as any post has that part."""

    key: str
    narrative_id: str | None = None
    post_count: int = 0
    recent: list[list[Any]] | None = None
    """For near copies, the latest as [created_at, author, post], one an author."""


links = Table(
    "links",
    metadata,
    Column("key", Text, primary_key=True),
    Column("narrative_id", Text),
    Column("post_count", BigInteger, nullable=False),
    Column("recent", JSON(none_as_null=True)),
)


@dataclass
class ProfileRow:
    """The sketches of a few differently worded posts, by post id, that new posts are compared with."""

    narrative_id: str
    sketches: dict[str, str] = field(default_factory=dict)


profiles = Table(
    "profiles",
    metadata,
    Column("narrative_id", Text, primary_key=True),
    Column("sketches", JSON, nullable=False),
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


@dataclass
class ClaimRow:
    """A removed claim keeps its id and revision, so that the posts that it flagged are found."""

    id: str
    revision: int = 0
    fact_check: str | None = None
    vector: bytes | None = None
    """None for a claim banked by a review, which is embedded when it is loaded."""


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
    budget_time: float = 0.0
    budget_spent: int = 0
    any_deferred: bool = False
    last_alert: int = 0
    """The position of the latest alert event."""
    last_published: int = 0
    last_review: int = 0
    reviewed_aside: list[str] = field(default_factory=list)
    """Narratives that reviews have changed since the rank stage's last turn."""
    last_arrival: float = 0.0
    scored: int = 0
    flagged: int = 0
    dead_letters: int = 0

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
    Column("budget_time", Double, nullable=False),
    Column("budget_spent", BigInteger, nullable=False),
    Column("any_deferred", Boolean, nullable=False),
    Column("last_alert", BigInteger, nullable=False),
    Column("last_published", BigInteger, nullable=False),
    Column("last_review", BigInteger, nullable=False),
    Column("reviewed_aside", JSON, nullable=False),
    Column("last_arrival", Double, nullable=False),
    Column("scored", BigInteger, nullable=False),
    Column("flagged", BigInteger, nullable=False),
    Column("dead_letters", BigInteger, nullable=False),
)
