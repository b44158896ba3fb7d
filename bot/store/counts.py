"""The metrics' counters, which every process adds to."""

from collections import defaultdict

from bot.core.counts import Counts, count, take_counts
from bot.store.database import DATABASE_FAULTS, Engine, serialise
from bot.store.schema import counts


def save_counts(engine: Engine) -> None:
    """Those that the database cannot take are kept for the next time."""
    if not (unsaved := take_counts()):
        return
    try:
        with engine.begin() as connection:
            serialise(connection, counts.name)
            for (name, label), amount in unsaved.items():
                row = counts.update().where(counts.c.name == name, counts.c.label == label)
                if not connection.execute(row.values(value=counts.c.value + amount)).rowcount:
                    connection.execute(counts.insert().values(name=name, label=label, value=amount))
    except DATABASE_FAULTS:
        for (name, label), amount in unsaved.items():
            count(name, label, amount)


def totals(engine: Engine) -> Counts:
    with engine.connect() as connection:
        rows = connection.execute(counts.select())
        return defaultdict(float, {(row.name, row.label): row.value for row in rows})
