"""Times the pages' queries on 10,000 runs: `python -m benchmarks.overview [EMPTY_DATABASE_URL]`."""

import random
import sys
import timeit
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from statistics import median
from tempfile import TemporaryDirectory

from bot.core.findings import Finding
from bot.core.run import Run, new_feature
from bot.core.transitions import stopped
from bot.core.values import Request
from bot.store import schema
from bot.store.database import Engine, now, open_database
from bot.store.overview import Overview
from bot.store.runs import Runs

RUNS, CALLS_A_RUN, FINDINGS_A_RUN, DAYS = 10_000, 20, 5, 90


def a_run(number: int) -> Run:
    words = {"title": "A fault", "body": "word " * 200, "remedy": "Mend it.", "commit": "0" * 40}
    findings = (
        Finding.model_validate({"id": f"C{n}", "role": "critic", **words})
        for n in range(FINDINGS_A_RUN)
    )
    run = new_feature(f"run{number}", Request(title=f"Feature {number}"), number)
    run = run.but(findings=tuple(findings), closed=number % 20 > 1)
    return run if number % 20 else stopped(run, "deadlock", "Two cycles.", datetime.now(UTC))


def fill(engine: Engine) -> None:
    chance, calls, reviews = random.Random(0), [], []
    call = dict.fromkeys(("installation", "repository", "input_tokens", "output_tokens"), 1)
    names = dict.fromkeys(("account", "role", "phase"), "critic")
    for number in range(RUNS):
        Runs(engine, 1).save(f"1#{number}", run := a_run(number))
        at = now() - timedelta(days=DAYS * (1 - number / RUNS))
        paid = {"run": run.id, "cost_usd": 0.01, "settled": True, "reserved_at": at}
        calls += [{**call, **names, **paid}] * CALLS_A_RUN
        seconds = chance.uniform(30, 300)
        reviews.append({"run": run.id, "name": "review 1", "seconds": seconds, "made_at": at})
    with engine.begin() as connection:
        connection.execute(schema.spend.insert(), calls)
        connection.execute(schema.measures.insert().values(kind="review", label=""), reviews)
        connection.exec_driver_sql("ANALYZE")


def main() -> None:
    with TemporaryDirectory() as folder:
        engine = open_database(sys.argv[1] if sys.argv[1:] else f"sqlite:///{folder}/runs.db")
        fill(engine)
        overview, run = Overview(engine), a_run(0)
        timed: dict[str, Callable[[], object]] = {
            "the first page of runs": overview.runs,
            "the last page": lambda: overview.runs(RUNS),
            "one run": lambda: overview.timeline(run.id),
            "the summary of 30 days": overview.summary,
            "the metrics' totals": overview.totals,
            "saving a run": lambda: Runs(engine, 1).save("1#0", run),
        }
        for name, query in timed.items():
            print(f"{name}: {median(timeit.repeat(query, number=1, repeat=11)) * 1000:.1f} ms")
        engine.dispose()


if __name__ == "__main__":
    main()
