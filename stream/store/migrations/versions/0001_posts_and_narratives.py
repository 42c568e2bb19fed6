"""Posts, responses, narratives, fact-checks and the alert outbox."""

from uuid import uuid4

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "authorships",
        sa.Column("narrative_id", TEXT, nullable=False),
        sa.Column("author_id", TEXT, nullable=False),
        sa.Column("post_count", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("narrative_id", "author_id"),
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
        sa.PrimaryKeyConstraint("id"),
    )
    waiting = sa.column("alert_open", sa.Boolean) & sa.column("finding").is_(None)
    op.create_index("ix_awaiting_evidence", "narratives", ["id"], sqlite_where=waiting, postgresql_where=waiting)
    op.create_index(op.f("ix_narratives_active_at"), "narratives", ["active_at"], unique=False)
    op.create_index(op.f("ix_narratives_alert_outdated"), "narratives", ["alert_outdated"], unique=False)
    op.create_table(
        "outbox",
        sa.Column("position", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("event_id", TEXT, nullable=False, unique=True),
        sa.Column("event", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("position"),
    )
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
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_posts_created_at"), "posts", ["created_at"], unique=False)
    op.create_index(op.f("ix_posts_arrived_at"), "posts", ["arrived_at"], unique=False)
    flagged = sa.text("narrative_id IS NOT NULL")
    for order in (("created_at", "id"), ("active_at",), ("propagation",)):
        columns = ["narrative_id", *order]
        op.create_index(f"ix_members_by_{order[0]}", "posts", columns, sqlite_where=flagged, postgresql_where=flagged)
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
        sa.PrimaryKeyConstraint("post_id", "kind", "id"),
    )
    op.create_table(
        "claims",
        sa.Column("id", TEXT, primary_key=True),
        sa.Column("revision", sa.BigInteger(), nullable=False, index=True),
        sa.Column("fact_check", TEXT, nullable=True),
        sa.Column("vector", sa.LargeBinary(), nullable=True),
    )
    writer = op.create_table(
        "writer",
        sa.Column("store_id", TEXT, primary_key=True),
        sa.Column("turn", sa.BigInteger(), nullable=False),
        sa.Column("clock", sa.Double(), nullable=True),
        sa.Column("recent_times", sa.JSON(), nullable=False),
        sa.Column("bank_revision", sa.BigInteger(), nullable=False, default=0),
        sa.Column("recheck_since", sa.BigInteger(), nullable=True),
        sa.Column("recheck_requests", sa.BigInteger(), nullable=False, default=0),
        sa.Column("evidence_note", TEXT, nullable=False, default="Evidence from Wikipedia has yet to be gathered."),
        sa.Column("evidence_hour", sa.BigInteger(), nullable=False, default=0),
        sa.Column("evidence_spent", sa.BigInteger(), nullable=False, default=0),
    )
    op.bulk_insert(writer, [{"store_id": uuid4().hex, "turn": 0, "recent_times": []}])
