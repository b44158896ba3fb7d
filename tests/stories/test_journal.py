"""What the pages are told of a run."""

import time
from datetime import timedelta

import pytest
import sqlalchemy as sa

from bot.simulator.model.replies import call, refusal, together
from bot.store import schema
from bot.store.database import now, open_database
from bot.store.overview import Overview
from bot.store.retention import forget
from tests.stories.test_pausing import capped, dear
from tests.support.cast import finding, priced, verdict, work, writing

NO_FINDINGS = dict.fromkeys(("open", "fixed", "dismissed", "withdrawn", "refuted"), 0)


@pytest.fixture
def database(world):
    database = open_database(world.database_url or f"sqlite:///{world.home}/gatecrew.db")
    yield database
    database.dispose()


@pytest.fixture
def overview(database):
    return Overview(database)


def only_timeline(overview):
    (listing,) = overview.runs().runs
    timeline = overview.timeline(listing.id)
    assert sum(stage.cost_usd for stage in timeline.stages) == pytest.approx(listing.cost_usd)
    return timeline


def outline(timeline):
    return [" ".join(filter(None, (stage.who, stage.outcome))) for stage in timeline.stages]


def stages_of(timeline, who):
    return [stage for stage in timeline.stages if stage.who == who]


def fates(*stages):
    return {item.finding.title: item.fate for stage in stages for item in stage.findings}


def test_a_feature_is_told_gate_by_gate_with_its_cycles(world, cast, overview, sandbox):
    cast.developer.writes(priced(2)).writes(priced(3), title="Ask three", fixes=["C1"])
    cast.critic.then(together(call("read_file", path="shop.py"), call("read_file", path="no.py")))
    cast.critic.rejects(finding("Two is too little")).approves(settles=["C1"])
    cast.reviewer.approves()

    world.feature()

    timeline = only_timeline(overview)
    assert outline(timeline) == [
        "maintainer labelled",
        "analyst quick",
        "developer pushed",
        "tests passed",
        "critic refused",
        "developer pushed",
        "tests passed",
        "critic passed",
        "static passed",
        "reviewer passed",
        "qa unmeasured",
        "score passed",
        "ci unmeasured",
        "gatecrew finished",
    ]
    refused, passed = stages_of(timeline, "critic")
    critic, verifier = refused.agents
    assert (refused.cycle, passed.cycle, passed.commit[:7]) == (0, 1, passed.agents[0].commit[:7])
    assert fates(refused) == {"Two is too little": "fixed"}
    assert (critic.outcome, critic.summary) == ("changes_requested", "Read it.")
    assert [(each.name, each.subject, each.failed) for each in critic.calls] == [
        ("read_file", "shop.py", False),
        ("read_file", "no.py", True),
    ]
    assert "return 2" in critic.calls[0].result
    assert (critic.output, critic.inputs["Request"]) == ("Assessment", "Raise the price")
    assert critic.model == cast.critic.script.requests[0]["model"]
    assert {*critic.tools, "submit"} == {t["name"] for t in cast.critic.script.requests[0]["tools"]}
    assert (verifier.role, verifier.inputs["Findings"]) == ("verifier", "C1 Two is too little")
    assert 0 < critic.seconds < refused.seconds
    listing = timeline.listing
    assert (listing.repository, listing.title) == ("acme/shop", "Raise the price")
    assert (listing.group, listing.check_state) == ("resting", "success")
    assert listing.pull_url.endswith(f"/acme/shop/pull/{world.pull.number}")
    assert f"${listing.cost_usd:.2f}" in world.pull.check.summary
    assert overview.summary().total.reviews == 0


def test_each_agent_of_a_full_feature_stands_under_its_own_subject(world, stages, overview):
    stages.spec().design().after_the_design()

    world.feature()

    timeline = only_timeline(overview)
    worked = [
        (s.subject, s.outcome, *(a.role for a in s.agents)) for s in timeline.stages if s.agents
    ]
    judged = [("passed", role) for role in ("critic", "reviewer", "qa")]
    assert worked == [
        ("change", "full", "analyst"),
        ("spec", "pushed", "analyst"),
        ("spec", "passed", "critic"),
        ("design", "pushed", "architect"),
        ("design", "passed", "critic"),
        ("tasks", "pushed", "architect"),
        ("T1", "pushed", "developer"),
        *(("T1", *each) for each in judged),
        ("notes", "pushed", "analyst"),
        ("notes", "passed", "critic"),
        *(("change", *each) for each in judged),
    ]


def test_every_finding_is_kept_with_its_fate(world, cast, overview):
    cast.critic.rejects(finding("Wrong currency")).approves(withdraws=["C1"])
    cast.verifier.says("refuted")
    nits = [finding(title, "minor", line=1) for title in ("Naming", "Spacing", "Docstring", "Tax")]
    cast.reviewer.approves(*nits).approves(settles=["R2"], withdraws=["R3"], holds=["R4"])
    cast.critic.approves()
    pull = world.pull_request()

    world.says(pull, "/gatecrew dismiss R1 We like it.")
    world.stranger.comments(pull, "/gatecrew override Trust me.")
    world.maintainer.pushes("topic", priced(3))
    world.settle()

    timeline = only_timeline(overview)
    assert fates(*timeline.stages) == {
        "Wrong currency": "refuted",
        "Naming": "dismissed",
        "Spacing": "fixed",
        "Docstring": "withdrawn",
        "Tax": "open",
    }
    first = stages_of(timeline, "critic")[0]
    assert [agent.outcome for agent in first.agents] == ["changes_requested", "refuted", "approved"]
    decisions = [(s.who, s.outcome, s.text) for s in timeline.stages if s.kind == "decision"]
    assert decisions == [("maintainer", "dismiss", "R1: We like it.")]
    summary, totals = overview.summary(), overview.totals()
    assert summary.total.findings == totals.findings == dict.fromkeys(NO_FINDINGS, 1)
    assert summary.total.reviews == totals.reviews == len(pull.reviews) == 2
    assert summary.total.cost_usd == pytest.approx(timeline.listing.cost_usd)


def test_an_agent_at_work_shows_with_its_calls_so_far(world, cast, overview):
    seen = []

    def looking(request):
        seen.append(overview.timeline(overview.runs().runs[0].id))
        time.sleep(0.3)
        return verdict("approved")

    cast.critic.then(call("list_files"), looking)
    cast.reviewer.approves()
    began = time.monotonic()

    world.pull_request()

    (stage,) = stages_of(seen[0], "critic")
    (critic,) = stage.agents
    assert (seen[0].listing.group, stage.outcome, stage.seconds) == ("working", "working", None)
    assert (critic.at_work, [each.name for each in critic.calls]) == (True, ["list_files"])
    assert not any(agent.at_work for s in only_timeline(overview).stages for agent in s.agents)
    assert 0.3 < overview.summary().total.median_seconds < time.monotonic() - began


def test_a_pause_is_an_escalation_and_nothing_is_told_twice_after_it(
    world, cast, overview, sandbox
):
    capped(world, feature=3)
    cast.developer.then(dear(together(*writing(priced(2))), 2.5))
    issue = world.feature()

    listing = only_timeline(overview).listing
    assert (listing.group, listing.wait_cause) == ("waiting", "budget")
    assert "raise budget.feature" in listing.wait_reason
    assert overview.totals().waiting == {"budget": 1}

    cast.developer.then(call("read_file", path="shop.py"), work())
    cast.both_approve()
    capped(world, feature=20)
    world.restart()
    world.says(issue, "/gatecrew retry")

    timeline = only_timeline(overview)
    assert outline(timeline)[2:6] == [
        "developer ended",
        "budget",
        "maintainer retry",
        "developer pushed",
    ]
    paused, resumed = (stage.agents[0] for stage in stages_of(timeline, "developer"))
    assert (paused.outcome, paused.resumed, resumed.resumed) == ("paused", False, True)
    assert [each.name for each in paused.calls + resumed.calls] == ["write_file", "read_file"]
    assert resumed.spend.cost_usd < 2.5 <= paused.spend.cost_usd
    assert (overview.summary().total.escalations, overview.totals().waiting) == ({"budget": 1}, {})


def test_a_failure_is_told_and_the_journal_goes_with_its_run(world, cast, overview, database):
    cast.critic.then(call("no\0such", path="x"), refusal())
    cast.reviewer.approves()
    pull = world.pull_request()
    world.says(pull, "/gatecrew override It is urgent.")

    timeline = only_timeline(overview)
    (stage,) = stages_of(timeline, "critic")
    (critic,) = stage.agents
    assert stage.outcome != "passed"
    assert (critic.outcome, critic.calls[0].name, critic.calls[0].failed) == (
        "failed",
        "nosuch",
        True,
    )
    assert "declined to answer" in critic.failure
    assert outline(timeline)[-2:] == ["fault", "maintainer override"]
    assert (timeline.listing.group, timeline.listing.wait_cause) == ("resting", None)

    world.maintainer.closes(pull)
    world.settle()
    tables = (schema.listings, schema.entries, schema.stints, schema.measures)

    def are_filled():
        with database.connect() as connection:
            return {connection.scalar(sa.select(sa.exists(table.select()))) for table in tables}

    assert are_filled() == {True}
    forget(database, now() + timedelta(days=1), ())
    assert are_filled() == {False}
    assert overview.timeline(timeline.listing.id) is None
