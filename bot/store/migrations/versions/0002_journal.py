import sqlalchemy as sa
from alembic import op

from bot.core.events import Origin
from bot.core.journal import entries_between, unstarted
from bot.core.overview import GROUPS, headline_of, measures_between
from bot.core.run import Run
from bot.core.values import Value

revision = "0002"
down_revision = "0001"


class _Delivered(Value, extra="ignore"):
    origin: Origin


def _run(**options: bool) -> sa.Column[str]:
    owner = sa.ForeignKey("runs.id", ondelete="CASCADE")
    return sa.Column("run", sa.Text, owner, nullable=False, **options)  # type: ignore[arg-type]


def upgrade() -> None:
    op.add_column("spend", sa.Column("job", sa.Text))
    op.create_index("ix_spend_period", "spend", ["reserved_at", "cost_usd"])
    listings = op.create_table(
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
    entries = op.create_table(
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
    measures = op.create_table(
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
    _fill(listings, entries, measures)


def _fill(listings: sa.Table, entries: sa.Table, measures: sa.Table) -> None:
    """A stored run's past is lost, so its journal opens with how it stands."""
    connection, origins = op.get_bind(), _origins()
    stored = sa.text("SELECT repository, state, updated_at FROM runs WHERE id = :id").columns(
        updated_at=sa.DateTime
    )
    for name in connection.scalars(sa.text("SELECT id FROM runs")).all():
        repository, state, at = connection.execute(stored, {"id": name}).one()
        run, origin = Run.model_validate_json(state), origins.get(repository)
        headline, blank = headline_of(run), unstarted(run)
        listing = {
            "run": name,
            "repository": origin.name if origin else str(repository),
            "repository_url": origin.web_url if origin else "",
            "rank": GROUPS.index(headline.group),
            "check_state": headline.check_state,
            "wait_cause": headline.wait_cause,
            "headline": headline.model_dump_json(),
            "changed_at": at,
        }
        connection.execute(listings.insert(), listing)
        stamp = {"run": name, "made_at": at}
        for entry in entries_between(blank, run):
            connection.execute(entries.insert(), {**stamp, "entry": entry.model_dump_json()})
        for measure in measures_between(blank, run, None):
            connection.execute(measures.insert(), {**stamp, **measure._asdict()})


def _origins() -> dict[int, Origin]:
    """Each repository, as its latest delivery names it."""
    latest = "SELECT max(sequence) FROM inbox GROUP BY key"
    query = sa.text(f"SELECT event FROM inbox WHERE sequence IN ({latest}) ORDER BY sequence")
    events = map(_Delivered.model_validate_json, op.get_bind().scalars(query))
    return {event.origin.id: event.origin for event in events}
