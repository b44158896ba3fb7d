"""The tables as they are today. A change here needs a migration."""

import sqlalchemy as sa

metadata = sa.MetaData()

inbox = sa.Table(
    "inbox",
    metadata,
    sa.Column("sequence", sa.Integer, primary_key=True),
    sa.Column("delivery", sa.Text, nullable=False, unique=True),
    sa.Column("key", sa.Text, nullable=False, index=True),
    sa.Column("event", sa.Text, nullable=False),
    sa.Column("handled", sa.Boolean, nullable=False),
    sa.Column("halts", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("received_at", sa.DateTime, nullable=False),
)

runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, unique=True),  # null once a later run has replaced this one
    sa.Column("repository", sa.BigInteger, nullable=False),
    sa.Column("pull", sa.Integer),
    sa.Column("head", sa.Text, index=True),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("updated_at", sa.DateTime, nullable=False),
    sa.Index("ix_runs_pull", "repository", "pull"),
)

holders = sa.Table(
    "holders",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("job", sa.Text, nullable=False),
    sa.Column("wanted", sa.Boolean, nullable=False),
)

spend = sa.Table(
    "spend",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("installation", sa.BigInteger, nullable=False),
    sa.Column("repository", sa.BigInteger, nullable=False),
    sa.Column("run", sa.Text, nullable=False, index=True),
    sa.Column("account", sa.Text, nullable=False),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("phase", sa.Text, nullable=False),
    sa.Column("cost_usd", sa.Double, nullable=False),  # the worst case, until settled
    sa.Column("input_tokens", sa.Integer, nullable=False),
    sa.Column("output_tokens", sa.Integer, nullable=False),
    sa.Column("settled", sa.Boolean, nullable=False),
    sa.Column("reserved_at", sa.DateTime, nullable=False),
    sa.Column("job", sa.Text),  # the agent's
    sa.Index("ix_spend_day", "installation", "reserved_at"),
    sa.Index("ix_spend_period", "reserved_at", "cost_usd"),
)

inquiries = sa.Table(
    "inquiries",
    metadata,
    sa.Column("sequence", sa.Integer, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("repository", sa.BigInteger, nullable=False),
    sa.Column("number", sa.Integer, nullable=False),
    sa.Column("thread", sa.BigInteger),
    sa.Column("outcome", sa.Text, nullable=False),
    sa.Column("created_at", sa.DateTime, nullable=False),
    sa.Index("ix_inquiries_number", "repository", "number"),
)

writes = sa.Table(
    "writes",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("installation", sa.BigInteger, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("made_at", sa.DateTime, nullable=False),
    sa.Index("ix_writes_recent", "installation", "made_at"),
)

marks = sa.Table(
    "marks",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("time", sa.DateTime, nullable=False),
)

conversations = sa.Table(
    "conversations",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("run", sa.Text, nullable=False, index=True),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("saved_at", sa.DateTime, nullable=False),
)

workers = sa.Table(
    "workers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("seen_at", sa.DateTime, nullable=False),
)

# What the list of runs shows, apart from their states, which are too large to read in bulk.
listings = sa.Table(
    "listings",
    metadata,
    sa.Column("run", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("repository", sa.Text, nullable=False),
    sa.Column("repository_url", sa.Text, nullable=False),
    sa.Column("rank", sa.Integer, nullable=False),  # its group's place in the list
    sa.Column("check_state", sa.Text, nullable=False),
    sa.Column("wait_cause", sa.Text),
    sa.Column("headline", sa.Text, nullable=False),
    sa.Column("review_due_since", sa.DateTime),
    sa.Column("changed_at", sa.DateTime, nullable=False),
    sa.Index("ix_listings_order", "rank", "changed_at"),
    sa.Index("ix_listings_state", "check_state", "rank", "wait_cause"),
)

entries = sa.Table(
    "entries",
    metadata,
    sa.Column("sequence", sa.Integer, primary_key=True),
    sa.Column(
        "run", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), nullable=False, index=True
    ),
    sa.Column("entry", sa.Text, nullable=False),
    sa.Column("made_at", sa.DateTime, nullable=False),
)

stints = sa.Table(
    "stints",
    metadata,
    sa.Column("job", sa.Text, primary_key=True),
    sa.Column(
        "run", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), nullable=False, index=True
    ),
    sa.Column("started_at", sa.DateTime, nullable=False),
    sa.Column("ended_at", sa.DateTime),
    sa.Column("stint", sa.Text, nullable=False),
)

measures = sa.Table(
    "measures",
    metadata,
    sa.Column("run", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("label", sa.Text, nullable=False),
    sa.Column("seconds", sa.Double, nullable=False),
    sa.Column("made_at", sa.DateTime, nullable=False),
    sa.Index("ix_measures_kind", "kind", "label", "made_at", "seconds"),
)

# The metrics' counters, which outlive runs and processes.
counts = sa.Table(
    "counts",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("label", sa.Text, primary_key=True),
    sa.Column("value", sa.Double, nullable=False),
)
