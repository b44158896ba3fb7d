import re
from datetime import date
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.cli.data_folder import database_address
from bot.cli.settings import Settings
from bot.core.run import Cause, new_review
from bot.core.values import Request
from bot.flows.markdown import NEXT_STEPS
from bot.server.pages import charts, words
from bot.store.database import open_database
from bot.store.runs import Runs
from tests.support.cast import finding
from tests.support.visitor import text_of


@pytest.fixture
def database(world):
    settings = Settings.model_construct(home=world.home, database_url=world.database_url)
    engine = open_database(database_address(settings))
    yield engine
    engine.dispose()


def in_order(text, *parts):
    return re.search(".*".join(map(re.escape, parts)), text)


def test_with_nothing_to_show_each_page_says_so(owner):
    assert "No runs yet" in owner.reads("/")
    assert "No runs yet" in owner.reads("/?page=many")
    assert "Nothing was spent in these 7 days" in owner.reads("/summary?days=7")
    assert "7, 30 or 90" in text_of(owner.get("/summary?days=0"))
    for unknown in ("none", "%00", "%ff"):
        missing = owner.get(f"/runs/{unknown}")
        assert (missing.status_code, "no such run" in missing.text) == (404, True)


def test_what_waits_comes_first_and_a_run_tells_its_story(world, cast, owner):
    cast.sizer.says("questions", questions=["Which currency?"])
    world.feature("Price it abroad")
    cast.critic.rejects(finding("The price is odd"))
    cast.verifier.says("confirmed")
    cast.reviewer.approves()
    pull = world.pull_request(title="Double the price")

    asking, reviewed = owner.runs
    assert in_order(
        owner.reads("/"),
        *("Waiting for a person 1", "Price it abroad", "questions open", "What to do"),
        *("At rest 1", "Double the price", "1 blocking finding"),
    )
    assert "Which currency?" in owner.reads(asking)
    assert in_order(
        owner.reads(reviewed),
        *("Open findings 1", "Critic refused", "tokens in", "Objective", "Inputs", "Output"),
        *("Tools", "Limits", "Verifier confirmed", "C1 The price is odd blocking open"),
    )
    assert re.search(r'href="http[^"]+/blob/\w{40}/shop.py#L2"', owner.get(reviewed).text)

    world.says(pull, "/gatecrew dismiss C1 Odd is fine.")

    assert in_order(owner.reads(reviewed), "dismissed", "maintainer: Odd is fine.")
    assert in_order(
        owner.reads("/summary"),
        *("median of 1 review", "1 that called a person", "Open questions 1"),
        "0 fixed, against 1 dismissed",
    )
    assert 'outcome="stored"' in owner.get("/metrics").text


def test_a_refuted_finding_is_shown_with_the_reason(world, cast, owner):
    cast.critic.rejects(finding("The price is odd"))
    cast.verifier.says("refuted")
    cast.critic.approves(withdraws=["C1"])
    cast.reviewer.approves()
    world.pull_request()

    story = owner.reads(*owner.runs)

    assert in_order(story, "The price is odd blocking refuted", "Verifier", "I call it refuted.")


def test_every_run_is_on_exactly_one_page(owner, database):
    for number in range(1, 61):
        run = new_review(f"run-{number}", number).but(request=Request(title=f"Change {number}"))
        Runs(database, 1).save(f"1#{number}", run)

    first, second = (owner.get(f"/?page={number}").text for number in (1, 2))

    assert sorted(map(int, re.findall(r">Change (\d+)<", first + second))) == [*range(1, 61)]
    assert ('rel="next"' in first, 'rel="next"' in second) == (True, False)
    assert "Nothing has happened yet" in owner.reads("/runs/run-1")


def test_the_switch_holds_work_back_and_each_page_says_so(world, cast, owner):
    assert owner.presses("/pause", next="/summary").headers["Location"] == "/summary"
    world.maintainer.pushes("topic", {"note.py": "NOTE = 1\n"})
    world.maintainer.opens_pull("topic")
    world.hub.flush()

    assert all("All work is paused" in owner.reads(path) for path in ("/", "/summary"))
    assert "gatecrew_paused 1" in owner.get("/metrics").text
    assert cast.critic.briefs == []

    cast.both_approve()
    owner.presses("/resume")
    world.settle()

    assert world.pull.check.conclusion == "success"
    assert "All work is paused" not in owner.reads("/")


def test_every_cause_of_a_wait_has_a_name_and_a_remedy():
    assert set(words.CAUSES) == set(NEXT_STEPS) == set(Cause.__args__)


@given(st.lists(st.sampled_from([*'`<>&"\n []()!', "```", "<img src=x>", "http://a.example", "a"])))
def test_no_text_makes_any_markup_but_code(pieces):
    text = "".join(pieces)
    tags = re.findall("<[^>]*>?", words.prose(text) + words.line(text))
    assert all(re.fullmatch(r'</?(p|pre|code)( class="language-[^"<]*")?>', tag) for tag in tags)


@pytest.mark.parametrize(
    ("seconds", "said"),
    [(-1, "0.0 s"), (0.44, "0.4 s"), (59.7, "1 min"), (61, "1 min 1 s"), (3605, "1 h")],
)
def test_a_duration_has_at_most_two_units(seconds, said):
    assert words.duration(seconds) == said


@given(st.lists(st.none() | st.floats(0, 1e8), min_size=1, max_size=28))
def test_every_column_stays_within_its_chart(values):
    days = {date(2027, 1, day): SimpleNamespace(it=it) for day, it in enumerate(values, 1)}
    for rounded_up in (charts.round_amount, charts.round_seconds):
        chart = charts.by_day(days, "it", str, rounded_up)
        assert [bool(column.height) for column in chart.columns] == list(map(bool, values))
        assert all(each.height <= 100 and each.x + chart.width <= 100 for each in chart.columns)
