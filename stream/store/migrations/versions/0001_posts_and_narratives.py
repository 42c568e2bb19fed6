"""Posts, narratives, fact-checks, alert events and reviews."""

from uuid import uuid4

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
_MEMBER = sa.column("narrative_id").is_not(None)
_UNEXAMINED = sa.column("alert_open", sa.Boolean) & sa.column("examination_due", sa.Boolean)
_WAITING = sa.column("alert_open", sa.Boolean) & sa.column("finding").is_(None)


def _is(name: str) -> sa.ColumnElement[bool]:
    return sa.column(name, sa.Boolean).is_(True)


def _index_where(name: str, table: str, columns: list[str], condition: sa.ColumnElement[bool]) -> None:
    op.create_index(name, table, columns, sqlite_where=condition, postgresql_where=condition)


def upgrade() -> None:
    op.create_table(
        "alert_events",
        sa.Column("position", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("event", sa.LargeBinary(), nullable=False),
        sa.Column("quoted_post", TEXT, nullable=True),
        sa.Column("examined_post", TEXT, nullable=True),
        sa.Column("arrived_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("position"),
    )
    op.create_index("ix_alert_events_arrived_at", "alert_events", ["arrived_at"])
    op.create_index("ix_alert_events_examined_post", "alert_events", ["examined_post"])
    op.create_index("ix_alert_events_quoted_post", "alert_events", ["quoted_post"])
    op.create_table(
        "authorships",
        sa.Column("narrative_id", TEXT, nullable=False),
        sa.Column("author_id", TEXT, nullable=False),
        sa.Column("post_count", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("narrative_id", "author_id"),
    )
    op.create_table(
        "claims",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("fact_check", TEXT, nullable=True),
        sa.Column("vector", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_claims_revision", "claims", ["revision"])
    op.create_table(
        "deliveries",
        sa.Column("webhook", TEXT, nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("failure", TEXT, nullable=True),
        sa.Column("failed_at", sa.Double(), nullable=True),
        sa.Column("skipped", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("webhook"),
    )
    op.create_table(
        "examples",
        sa.Column("narrative_id", TEXT, nullable=False),
        sa.Column("post_id", TEXT, nullable=False),
        sa.Column("place", sa.BigInteger(), nullable=False),
        sa.Column("text", TEXT, nullable=False),
        sa.Column("images", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("narrative_id", "post_id"),
    )
    op.create_index("ix_examples_post_id", "examples", ["post_id"])
    op.create_table(
        "letters",
        sa.Column("key", TEXT, nullable=False),
        sa.Column("post_id", TEXT, nullable=False),
        sa.Column("comment_id", TEXT, nullable=True),
        sa.Column("erased", sa.LargeBinary(), nullable=False),
        sa.Column("erased_at", sa.Double(), nullable=True),
        sa.Column("arrived_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "links",
        sa.Column("key", TEXT, nullable=False),
        sa.Column("narrative_id", TEXT, nullable=True),
        sa.Column("post_count", sa.BigInteger(), nullable=False),
        sa.Column("recent", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "narratives",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("claim", TEXT, nullable=False),
        sa.Column("reasons", sa.JSON(), nullable=False),
        sa.Column("model", TEXT, nullable=False),
        sa.Column("earliest", sa.JSON(), nullable=False),
        sa.Column("post_count", sa.BigInteger(), nullable=False),
        sa.Column("authors", sa.BigInteger(), nullable=False),
        sa.Column("reach", sa.BigInteger(), nullable=False),
        sa.Column("probability_sum", sa.Double(), nullable=False),
        sa.Column("propagation", sa.Double(), nullable=False),
        sa.Column("velocity", sa.Double(), nullable=False),
        sa.Column("active_at", sa.Double(), nullable=True),
        sa.Column("alert_open", sa.Boolean(), nullable=False),
        sa.Column("alert_outdated", sa.Boolean(), nullable=False),
        sa.Column("alert_revision", sa.Integer(), nullable=False),
        sa.Column("alert_size", sa.BigInteger(), nullable=False),
        sa.Column("alert_cause", TEXT, nullable=False),
        sa.Column("matches", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("finding", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("flagged_count", sa.BigInteger(), nullable=False),
        sa.Column("disputed_count", sa.BigInteger(), nullable=False),
        sa.Column("watched_count", sa.BigInteger(), nullable=False),
        sa.Column("stances", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("burst", sa.Boolean(), nullable=False),
        sa.Column("checked_post", TEXT, nullable=True),
        sa.Column("standing", sa.Double(), nullable=False),
        sa.Column("established", sa.Boolean(), nullable=False),
        sa.Column("alert_deferred", sa.Boolean(), nullable=False),
        sa.Column("alert_position", sa.BigInteger(), nullable=True),
        sa.Column("restated_at", sa.Double(), nullable=True),
        sa.Column("merged_into", TEXT, nullable=True),
        sa.Column("decision", TEXT, nullable=True),
        sa.Column("decided_at", sa.Double(), nullable=True),
        sa.Column("decided_claim", TEXT, nullable=True),
        sa.Column("suspect_image_count", sa.BigInteger(), nullable=False),
        sa.Column("examination", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("examined_at", sa.Double(), nullable=True),
        sa.Column("examination_due", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    _index_where("ix_awaiting_examination", "narratives", ["standing", "id"], _UNEXAMINED)
    _index_where("ix_awaiting_evidence", "narratives", ["standing", "id"], _WAITING)
    _index_where("ix_deferred", "narratives", ["standing"], _is("alert_deferred"))
    op.create_index("ix_narratives_active_at", "narratives", ["active_at"])
    op.create_index("ix_narratives_alert_outdated", "narratives", ["alert_outdated"])
    op.create_index("ix_narratives_alert_position", "narratives", ["alert_position"])
    op.create_index("ix_narratives_by_standing", "narratives", ["standing", "id"])
    op.create_table(
        "posts",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("text", TEXT, nullable=True),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=True),
        sa.Column("edited_at", sa.Double(), nullable=True),
        sa.Column("author_id", TEXT, nullable=True),
        sa.Column("cps", sa.Double(), nullable=False),
        sa.Column("probability", sa.Double(), nullable=True),
        sa.Column("propagation", sa.Double(), nullable=False),
        sa.Column("narrative_id", TEXT, nullable=True),
        sa.Column("reasons", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("tallies", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("reach", sa.BigInteger(), nullable=False),
        sa.Column("velocity", sa.Double(), nullable=False),
        sa.Column("active_at", sa.Double(), nullable=True),
        sa.Column("arrived_at", sa.Double(), nullable=False),
        sa.Column("lang", TEXT, nullable=True),
        sa.Column("followers", sa.BigInteger(), nullable=True),
        sa.Column("verified", sa.Boolean(), nullable=True),
        sa.Column("matches", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("url", TEXT, nullable=True),
        sa.Column("cps_complexity", sa.Double(), nullable=False),
        sa.Column("cps_emotion", sa.Double(), nullable=False),
        sa.Column("cps_virality", sa.Double(), nullable=False),
        sa.Column("flagged", sa.Boolean(), nullable=False),
        sa.Column("words", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("signature", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("fact_checked", sa.Boolean(), nullable=False),
        sa.Column("watched", sa.Boolean(), nullable=False),
        sa.Column("stances", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("surged", sa.Boolean(), nullable=False),
        sa.Column("disputed", sa.Boolean(), nullable=False),
        sa.Column("reviewed", sa.Boolean(), nullable=False),
        sa.Column("images", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("suspect_image", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    _index_where("ix_disputed_by_cps", "posts", ["cps", "id"], _is("disputed"))
    _index_where("ix_flagged_by_cps", "posts", ["cps", "id"], _is("flagged"))
    _index_where("ix_members_by_active_at", "posts", ["narrative_id", "active_at"], _MEMBER)
    _index_where("ix_members_by_created_at", "posts", ["narrative_id", "created_at", "id"], _MEMBER)
    _index_where("ix_members_by_propagation", "posts", ["narrative_id", "propagation"], _MEMBER)
    _index_where("ix_members_by_reach", "posts", ["narrative_id", "reach", "id"], _MEMBER)
    op.create_index("ix_posts_arrived_at", "posts", ["arrived_at"])
    op.create_index("ix_posts_by_cps", "posts", ["cps", "id", "created_at"])
    op.create_index("ix_posts_created_at", "posts", ["created_at"])
    op.create_table(
        "profiles",
        sa.Column("narrative_id", TEXT, nullable=False),
        sa.Column("sketches", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("narrative_id"),
    )
    op.create_table(
        "rankings",
        sa.Column("list", TEXT, nullable=False),
        sa.Column("ranking", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("list"),
    )
    op.create_table(
        "responses",
        sa.Column("post_id", TEXT, nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=True),
        sa.Column("deleted", sa.Boolean(), nullable=False),
        sa.Column("parent_id", TEXT, nullable=True),
        sa.Column("author_id", TEXT, nullable=True),
        sa.Column("text", TEXT, nullable=True),
        sa.Column("stance", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("post_id", "kind", "id"),
    )
    op.create_table(
        "reviews",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("narrative_id", TEXT, nullable=False),
        sa.Column("post_id", TEXT, nullable=True),
        sa.Column("decision", TEXT, nullable=False),
        sa.Column("reviewer", TEXT, nullable=True),
        sa.Column("note", TEXT, nullable=True),
        sa.Column("claim", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_reviews_narrative_id", "reviews", ["narrative_id"])
    op.create_index("ix_reviews_position", "reviews", ["position"])
    writer = op.create_table(
        "writer",
        sa.Column("store_id", TEXT, nullable=False),
        sa.Column("turn", sa.BigInteger(), nullable=False),
        sa.Column("clock", sa.Double(), nullable=True),
        sa.Column("recent_times", sa.JSON(), nullable=False),
        sa.Column("bank_revision", sa.BigInteger(), nullable=False),
        sa.Column("recheck_since", sa.BigInteger(), nullable=True),
        sa.Column("recheck_requests", sa.BigInteger(), nullable=False),
        sa.Column("evidence_note", TEXT, nullable=False),
        sa.Column("evidence_hour", sa.BigInteger(), nullable=False),
        sa.Column("evidence_spent", sa.BigInteger(), nullable=False),
        sa.Column("budget_time", sa.Double(), nullable=False),
        sa.Column("budget_spent", sa.BigInteger(), nullable=False),
        sa.Column("any_deferred", sa.Boolean(), nullable=False),
        sa.Column("last_alert", sa.BigInteger(), nullable=False),
        sa.Column("last_published", sa.BigInteger(), nullable=False),
        sa.Column("last_review", sa.BigInteger(), nullable=False),
        sa.Column("reviewed_aside", sa.JSON(), nullable=False),
        sa.Column("last_arrival", sa.Double(), nullable=False),
        sa.Column("scored", sa.BigInteger(), nullable=False),
        sa.Column("flagged", sa.BigInteger(), nullable=False),
        sa.Column("dead_letters", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("store_id"),
    )
    op.bulk_insert(
        writer,
        [
            {
                "store_id": uuid4().hex,
                "turn": 0,
                "recent_times": [],
                "bank_revision": 0,
                "recheck_requests": 0,
                "evidence_note": "Evidence from Wikipedia has yet to be gathered.",
                "evidence_hour": 0,
                "evidence_spent": 0,
                "budget_time": 0.0,
                "budget_spent": 0,
                "any_deferred": False,
                "last_alert": 0,
                "last_published": 0,
                "last_review": 0,
                "reviewed_aside": [],
                "last_arrival": 0.0,
                "scored": 0,
                "flagged": 0,
                "dead_letters": 0,
            }
        ],
    )
