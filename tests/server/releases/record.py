"""Writes this release's database, for every later one to open.

Run it once, when the release is made: `pytest tests/server/releases/record.py`.
"""

import json
import sqlite3
import threading
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from dbos import DBOS

from bot.simulator.model.replies import call
from tests.support.advisers import with_advisers
from tests.support.cast import FILES, finding, priced, verdict
from tests.support.world import wait_until


def particulars(world):
    """What differs each time that the stand-in starts."""
    repo = world.repo
    return [world.hub.url, str(repo.id), repo.tip("main"), world.pull.head]


def test_record(world, cast, sandbox):
    other = _finished_work(world, with_advisers(cast))
    DBOS.delete_workflows([job.workflow_id for job in DBOS.list_workflows(status="SUCCESS")])
    dumps, dumped = [], threading.Event()

    def recorded_meanwhile(request):
        wait_until(lambda: DBOS.list_workflows(name="agent", status="SUCCESS"))
        with closing(sqlite3.connect(world.home / "gatecrew.db")) as database:
            database.execute("BEGIN")
            dumps.append("\n".join(database.iterdump()))
        dumped.set()
        return verdict("approved")

    cast.critic.then(call("read_file", path="shop.py"), recorded_meanwhile)
    cast.reviewer.approves()
    world.pull_request()

    assert dumped.is_set()
    dump = dumps[0].replace(DBOS.executor_id, "the-last-process").replace(str(other.id), "42")
    path = Path(__file__).with_name(f"{version('gatecrew')}.sql")
    path.write_text(f"-- {json.dumps(particulars(world))}\n{dump}\n", encoding="utf-8")


def _finished_work(world, cast):
    """A feature, a review with a dismissal, and a question, in a repository of their own."""
    other = world.hub.create_repository("acme/till", FILES | {"README.md": "# Till\n"})
    person = other.person("maintainer")
    cast.developer.writes(priced(3))
    cast.both_approve()
    person.labels(issue := person.opens_issue("Raise the price"), "gatecrew")
    world.settle()
    cast.generalist.answers()
    person.comments(issue, "/gatecrew ask What is the price?")
    cast.critic.rejects(finding("The price is wrong"))
    cast.reviewer.approves()
    person.pushes("topic", priced(4))
    pull = person.opens_pull("topic")
    world.settle()
    person.comments(pull, "/gatecrew dismiss C1 It is meant.")
    world.settle()
    return other
