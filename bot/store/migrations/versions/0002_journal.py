import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _run(**options: bool) -> sa.Column[str]:
    owner = sa.ForeignKey("runs.id", ondelete="CASCADE")
    return sa.Column("run", sa.Text, owner, nullable=False, **options)  # type: ignore[arg-type]


def upgrade() -> None:
    op.add_column("spend", sa.Column("job", sa.Text))
    op.create_index("ix_spend_period", "spend", ["reserved_at", "cost_usd"])
    op.create_table(
        "listings",
        _run(primary_key=True),
        sa.Column("repository", sa.Text, nullable=False),
        sa.Column("repository_url", sa.Text, nullable=False),
        sa.Column("rank", sa.Integer, nullable=False),
        sa.Column("check_state", sa.Text, nullable=False),
        sa.Column("wait_cause", sa.Text),
        sa.Column("headline", sa.Text, nullable=False),
        sa.Column("review_due_since", sa.DateTime),
        sa.Column("changed_at", sa.DateTime, nullable=False),
        sa.Index("ix_listings_order", "rank", "changed_at"),
        sa.Index("ix_listings_state", "check_state", "rank", "wait_cause"),
    )
    op.create_table(
        "entries",
        sa.Column("sequence", sa.Integer, primary_key=True),
        _run(index=True),
        sa.Column("entry", sa.Text, nullable=False),
        sa.Column("made_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "stints",
        sa.Column("job", sa.Text, primary_key=True),
        _run(index=True),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("ended_at", sa.DateTime),
        sa.Column("stint", sa.Text, nullable=False),
    )
    op.create_table(
        "measures",
        _run(primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("seconds", sa.Double, nullable=False),
        sa.Column("made_at", sa.DateTime, nullable=False),
        sa.Index("ix_measures_kind", "kind", "label", "made_at", "seconds"),
    )
    op.create_table(
        "counts",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("label", sa.Text, primary_key=True),
        sa.Column("value", sa.Double, nullable=False),
    )
