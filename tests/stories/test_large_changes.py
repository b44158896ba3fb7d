"""Every hunk is read or accounted for."""

import re
import threading

from bot.simulator.model import opening_text
from bot.simulator.model.replies import thinking_only
from tests.support.cast import finding, priced, verdict

FOLDERS = ("alpha", "beta", "gamma")
LARGE = {
    f"{folder}/{number}.txt": "".join(f"{folder} {number} {row} {'.' * 90}\n" for row in range(300))
    for folder in FOLDERS
    for number in range(4)
}


def lines_shown(actor):
    return [line for brief in actor.briefs for line in re.findall(r"^ *\d+ \+(.*)$", brief, re.M)]


def test_each_role_reads_each_line_once_in_waves_of_four_and_then_the_whole(world, cast):
    world.restart(review_budget=20)
    lock, busy, most = threading.Lock(), set(), []

    def reading(request):
        with lock:
            busy.add(id(request))
            most.append(len(busy))
        threading.Event().wait(0.3)
        busy.discard(id(request))
        return verdict("approved")

    cast.critic.script.always(reading)
    cast.reviewer.script.always(reading)

    pull = world.pull_request(LARGE)

    every = sorted(line for text in LARGE.values() for line in text.splitlines())
    assert sorted(lines_shown(cast.critic)) == every == sorted(lines_shown(cast.reviewer))
    assert all(path in brief for brief in cast.critic.briefs for path in LARGE)
    assert len(most) == 8
    assert max(most) <= 4
    assert cast.reviewer.briefs[-1].count("From the reader of a part") == 3
    assert "12 of 12 files read" in pull.reviews[0].body
    assert pull.check.conclusion == "success"


def test_the_last_pass_cannot_approve_away_a_parts_blocker(world, cast):
    world.restart(review_budget=20)
    cast.critic.script.always(verdict("approved"))
    cast.reviewer.script.always(verdict("approved"))
    fault = finding("Wrong", path="beta/0.txt", line=1, quote="beta 0 0")
    cast.api.script("You are the reviewer", "+beta 0 0").then(verdict("changes_requested", fault))

    pull = world.pull_request(LARGE)

    assert "R1 (blocking) beta/0.txt:1" in cast.reviewer.briefs[-1]
    assert pull.check.conclusion == "failure"


def test_an_unread_part_is_named_and_a_retry_reads_only_that(world, cast):
    world.restart(review_budget=20)
    cast.critic.script.always(verdict("approved"))
    cast.reviewer.script.always(verdict("approved"))
    cast.api.script("You are the reviewer", "+beta 0 0").then(*[thinking_only()] * 4)
    pull = world.pull_request(LARGE)

    assert pull.check.conclusion == "action_required"
    assert "8 of 12 files read" in pull.check.summary
    assert "beta/3.txt" in pull.check.summary.partition("4 files not read")[2]

    before = len(cast.api.exchanges)
    world.says(pull, "/gatecrew retry")

    part, last = (opening_text(asked) for asked in cast.reviewer.script.requests[-2:])
    assert len(cast.api.exchanges) == before + 2
    assert set(re.findall(r"\+(\w+) \d \d", part)) == {"beta"}
    assert last.count("From the reader of a part") == 3
    assert pull.check.conclusion == "success"


def test_a_change_past_the_budget_is_refused_before_any_spend(world, cast):
    world.restart(review_budget=2)

    pull = world.pull_request(LARGE)

    assert (pull.check.conclusion, cast.api.exchanges) == ("action_required", [])
    assert "Split the change, or raise GATECREW_REVIEW_BUDGET" in pull.check.summary


def test_a_push_ends_the_spend_at_the_next_wave(world, cast):
    world.restart(review_budget=20)

    def overtaken(request):
        world.maintainer.pushes("topic", priced(2), start="main", force=True)
        return verdict("changes_requested", finding("Stale"))

    cast.critic.then(overtaken).script.always(verdict("approved"))
    cast.reviewer.script.always(verdict("approved"))

    pull = world.pull_request(LARGE)

    assert len(cast.api.exchanges) == 4 + 2
    assert [review.commit_id for review in pull.reviews] == [pull.head]
    assert "Stale" not in pull.check.summary


def test_skipped_files_are_named_and_a_change_cannot_excuse_itself(world, cast):
    world.maintainer.pushes("main", {".gitattributes": "made/** linguist-generated\n"})
    cast.both_approve()
    rules = "made/** linguist-generated\nsly.py linguist-generated\n"

    pull = world.pull_request(
        {
            ".gitattributes": rules,
            "sly.py": "sly = 1\n",
            "made/a.py": "made = 1\n",
            "a.png": bytes(99),
        }
    )

    assert "sly = 1" in lines_shown(cast.critic)
    assert "made = 1" not in lines_shown(cast.critic)
    for text in (pull.reviews[0].body, pull.check.summary):
        assert "2 of 4 files read" in text
        assert re.search(r"`a.png`: binary.*\n- `made/a.py`: .*generated", text)
