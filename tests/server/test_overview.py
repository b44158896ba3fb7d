"""The journal's tables, on both databases."""

from datetime import UTC, datetime, timedelta

import pytest

from bot.core.journal import Entry
from bot.core.run import new_feature
from bot.core.stints import MAX_CALLS, MAX_RESULT, Stint, ToolCall
from bot.core.timeline import Agent, stages_of
from bot.core.transitions import stopped
from bot.core.values import Request
from bot.store import journal, schema
from bot.store.database import now, open_database
from bot.store.journal import StoredJournal
from bot.store.overview import Overview
from bot.store.runs import Runs
from tests.server.test_store import database  # noqa: F401
from tests.server.test_upgrade import RELEASES, restore

NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)
STINT = Stint(
    **dict.fromkeys(("brief", "model", "effort", "objective", "output", "commit"), "x"),
    role="critic",
    serves="critic",
    subject="change",
    inputs={},
    limits={},
    tools=(),
)


@pytest.fixture
def engine(database):  # noqa: F811
    return database


def saved(engine, name, cause=None, since=NOON, **changes):
    run = new_feature(name, Request(title=f"Title\0 of {name}"), 1).but(**changes)
    run = stopped(run, cause, "Because.", since) if cause else run
    Runs(engine, 1).save(name, run)
    return run


def test_runs_that_wait_come_first_then_those_at_work_and_each_newest_first(engine):
    saved(engine, "waits", "deadlock")
    saved(engine, "works")
    saved(engine, "waits too", "budget")
    saved(engine, "cancelled", "cancelled")
    saved(engine, "closed", "fault", closed=True)
    saved(engine, "waits", "deadlock")  # no change

    pages = [Overview(engine).runs(number, size=2) for number in (-1, 2, 10**30)]

    assert [[run.id for run in page.runs] for page in pages] == [
        ["waits too", "waits"],
        ["works", "closed"],
        ["cancelled"],
    ]
    assert [(page.number, page.pages) for page in pages] == [(1, 3), (2, 3), (3, 3)]
    assert pages[0].counts == {"waiting": 2, "working": 1, "resting": 2}
    assert (pages[0].runs[1].title, pages[0].runs[1].wait_since) == ("Title of waits", NOON)


def test_an_empty_database_has_a_page_and_a_summary(engine):
    overview = Overview(engine)

    assert (overview.runs().runs, overview.runs().pages) == ((), 1)
    assert overview.timeline("no\0ne") is overview.timeline("none") is None
    assert [day.median_seconds for day in overview.summary().days.values()] == [None] * 30
    assert (overview.totals().cost_usd, sum(overview.totals().runs.values())) == (0, 0)


def test_a_write_that_is_repeated_adds_nothing(engine):
    for _ in range(2):
        saved(engine, "run", "deadlock")
    for stint in (STINT, STINT, STINT.but(outcome="approved"), STINT.but(outcome="approved")):
        StoredJournal(engine, "job")("run", stint)

    wait, gate = Overview(engine).timeline("run").stages

    assert (wait.outcome, [agent.outcome for agent in gate.agents]) == ("deadlock", ["approved"])
    assert Overview(engine).totals().escalations == {"deadlock": 1}


def paid(engine, usd, at, job=None):
    row = dict.fromkeys(("installation", "repository", "input_tokens", "output_tokens"), 1)
    row |= dict.fromkeys(("run", "account", "role", "phase"), "run")
    with engine.begin() as connection:
        connection.execute(
            schema.spend.insert().values(**row, cost_usd=usd, settled=True, reserved_at=at, job=job)
        )


def test_a_long_run_keeps_its_latest_entries_and_agents_and_all_of_its_cost(engine, monkeypatch):
    monkeypatch.setattr(journal, "MAX_ENTRIES", 3)
    monkeypatch.setattr(journal, "MAX_STINTS", 2)
    saved(engine, "other", "fault")
    for number, cause in enumerate(("fault", "ci", "budget", "outage", "deadlock")):
        saved(engine, "run", cause)
        StoredJournal(engine, cause)("run", STINT.but(outcome=cause))
        paid(engine, 2**number, now(), job=cause)

    timeline = Overview(engine).timeline("run")

    waits = [stage.outcome for stage in timeline.stages if stage.kind == "wait"]
    assert waits == ["budget", "outage", "deadlock"]
    assert [stage.cost_usd for stage in timeline.stages if stage.agents] == [8, 16]
    assert (timeline.other_usd, timeline.listing.cost_usd) == (7, 31)
    assert len(Overview(engine).timeline("other").stages) == 1


def test_an_agents_calls_are_bounded_and_hold_no_secret():
    token, stint = "ghp_" + "a1B2" * 9, STINT
    for _ in range(MAX_CALLS + 3):
        stint = stint.calling(
            ToolCall.of("run", token, f"{token} \ud800" + "x " * 900, failed=False)
        )

    assert (len(stint.calls), stint.calls_left_out) == (MAX_CALLS, 3)
    assert len(stint.calls[0].result) < MAX_RESULT + 50
    assert token not in stint.model_dump_json()


def test_an_agent_that_never_ended_is_not_at_work_once_the_run_has_gone_on():
    run = new_feature("run", Request(title="Title"))
    agent = Agent(**dict(STINT), started_at=NOON, ended_at=None, spend={})
    later = [(NOON + timedelta(minutes=1), Entry(kind="work", outcome="pushed"))]

    def outcome(entries, is_working):
        return stages_of(run, entries, [agent], is_working=is_working)[0].outcome

    assert outcome([], True) == "working"
    assert outcome(later, True) == outcome([], False) == "ended"


def test_the_summary_goes_by_day_and_leaves_out_what_is_older(engine):
    saved(engine, "run")
    midnight = now().replace(hour=0, minute=0, second=0, microsecond=0)
    first = midnight - timedelta(days=6)
    too_old = first - timedelta(microseconds=1)
    for usd, at in ((1, midnight), (2, midnight), (4, first), (8, too_old)):
        paid(engine, usd, at)
    reviews = [*((n, midnight) for n in range(1, 10)), (100, first), (1000, too_old)]
    rows = [{"name": str(seconds), "seconds": seconds, "made_at": at} for seconds, at in reviews]
    with engine.begin() as connection:
        connection.execute(
            schema.measures.insert().values(run="run", kind="review", label=""), rows
        )

    summary = Overview(engine).summary(days=7)

    total, today = summary.total, summary.days[midnight.date()]
    assert [day.cost_usd for day in summary.days.values()] == [4, 0, 0, 0, 0, 0, 3]
    assert (total.cost_usd, total.reviews, total.median_seconds, total.p90_seconds) == (
        7,
        10,
        5.5,
        9,
    )
    assert (today.reviews, today.median_seconds, today.p90_seconds) == (9, 5, 9)
    assert Overview(engine).totals().review_seconds == 1145


def test_a_release_s_runs_are_listed_with_their_findings_and_cost(tmp_path):
    overview = Overview(open_database(restore(RELEASES[0].read_text("utf-8"), tmp_path / "old.db")))

    runs = overview.runs().runs

    assert [run.group for run in runs] == ["working", "resting", "resting"]
    assert {run.repository for run in runs} == {"acme/shop", "acme/till"}
    timelines = [overview.timeline(run.id) for run in runs]
    raised = [item for each in timelines for stage in each.stages for item in stage.findings]
    assert len(raised) == sum(len(each.run.findings) for each in timelines)
    assert [item.fate for item in raised].count("dismissed") == 1
    assert overview.totals().findings["dismissed"] == 1
    assert all(each.listing.cost_usd > 0 for each in timelines)
