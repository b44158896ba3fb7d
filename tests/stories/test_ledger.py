"""Nothing is read, paid for or said twice."""

import pytest

from bot.simulator.model.replies import call
from tests.support.cast import finding, priced, verdict

LONG = "".join(f"item_{number} = {number}\n" for number in range(1, 41))
FEE = {"fee.py": "from shop import price\n\n\ndef fee():\n    return price() / 10\n"}


def diff_in(brief):
    return brief.partition("<diff>")[2].partition("</diff>")[0]


def rebased(world, on_main, patch):
    world.maintainer.pushes("main", on_main)
    world.maintainer.pushes("topic", patch, start="main", force=True)
    world.settle()


def test_after_a_force_push_only_what_differs_is_read(world, cast):
    cast.both_approve()
    pull = world.pull_request()
    cast.both_approve()

    rebased(world, {"other.txt": "theirs\n"}, priced(2) | {"b.py": "b = 1\n"})

    assert diff_in(cast.critic.briefs[1]).split() == [
        "===",
        "b.py",
        "(added)",
        "@@",
        "1",
        "+b",
        "=",
        "1",
    ]
    assert pull.check.conclusion == "success"


@pytest.mark.parametrize(
    ("said", "conclusion"),
    [(verdict("approved"), "success"), (verdict("changes_requested", finding("Wrong")), "failure")],
)
def test_a_rebase_with_the_same_patch_costs_no_call_and_no_post(world, cast, said, conclusion):
    cast.critic.then(said)
    cast.reviewer.approves()
    pull = world.pull_request()
    calls, first = len(cast.api.exchanges), pull.head

    rebased(world, {"other.txt": "theirs\n"}, priced(2))

    assert pull.head != first
    assert (pull.check.conclusion, len(pull.reviews)) == (conclusion, 1)
    assert len(cast.api.exchanges) == calls


@pytest.mark.parametrize(
    ("on_main", "shown"),
    [
        (FEE, "+    return price() / 10"),
        ({"rates.txt": "doubled\n"}, "+doubled"),
        ({"AGENTS.md": "Odd.\n"}, "+Odd."),
    ],
    ids=["a new caller", "a file that a judge read", "a new house rule"],
)
def test_a_rebase_onto_a_change_in_what_it_relies_on_is_looked_at(world, cast, on_main, shown):
    world.maintainer.pushes("main", {"rates.txt": "flat\n"})
    cast.critic.then(call("read_file", path="rates.txt")).approves()
    cast.reviewer.approves()
    pull = world.pull_request()
    cast.critic.approves()
    cast.reviewer.rejects(finding("No longer fits"))

    rebased(world, on_main, priced(2))

    assert shown in cast.reviewer.briefs[1].partition("<base>")[2]
    assert "return 2" not in diff_in(cast.reviewer.briefs[1])
    assert pull.check.conclusion == "failure"


@pytest.mark.parametrize("theirs", ["item_1 = 0", "item_30 = 0"], ids=["a conflict", "none"])
def test_a_rebase_that_throws_the_bases_work_away_is_read(world, cast, theirs):
    world.maintainer.pushes("main", {"items.py": LONG})
    ours = {"items.py": LONG.replace("item_1 = 1\n", "item_1 = 7\n")}
    cast.both_approve()
    world.pull_request(ours)
    cast.both_approve()

    name, _, _ = theirs.partition(" ")
    rebased(world, {"items.py": LONG.replace(f"{name} = {name[5:]}\n", f"{theirs}\n")}, ours)

    assert f"-{theirs}" in diff_in(cast.critic.briefs[1])


def test_a_finding_keeps_its_id_through_a_rename_a_shift_a_rebase_and_new_words(world, cast):
    place = {"quote": "item_20 = 20"}
    cast.critic.script.always(verdict("approved"))
    cast.reviewer.rejects(
        finding("Twenty items overflow the basket", path="a.py", line=20, **place)
    )
    pull = world.pull_request({"a.py": LONG})
    reworded = finding("The basket overflows at twenty", path="b.py", line=23, **place)
    cast.reviewer.rejects(reworded, settles=["R1"])

    rebased(world, {"other.txt": "theirs\n"}, {"b.py": "x = 0\ny = 0\nz = 0\n" + LONG})

    assert "## R1 (blocking), b.py:23" in cast.reviewer.briefs[1]
    assert [(thread.line, thread.resolved) for thread in pull.threads] == [(20, False)]
    assert "**Still open** `R1` The basket overflows" in pull.reviews[1].body
    assert (pull.check.conclusion, len(cast.verifier.briefs)) == ("failure", 2)


def test_a_static_finding_keeps_its_id_through_a_rename(world, cast):
    unsafe = "import subprocess\n\nsubprocess.run(f'ls {input()}', shell=True)\n" + LONG
    cast.both_approve()
    pull = world.pull_request({"a.py": unsafe})
    cast.both_approve()

    world.maintainer.pushes("topic", {"a.py": None, "b.py": "# Moved.\n" + unsafe})
    world.settle()

    assert [thread.resolved for thread in pull.threads] == [False]
    assert "`S1` `b.py:4`" in pull.check.summary


def test_passed_code_gets_no_fresh_minor_finding_but_may_get_a_blocker(world, cast):
    cast.both_approve()
    pull = world.pull_request({"a.py": LONG})
    cast.critic.approves(
        finding("Nit on passed code", "minor", "a.py", 39),
        finding("Nit elsewhere", "minor"),
        finding("Unclear name", "minor", "a.py", 41),
    )
    cast.reviewer.rejects(finding("Harmful", path="a.py", line=3, quote="item_3"))

    world.maintainer.pushes("topic", {"a.py": LONG + "more = 1\n"})
    world.settle()

    assert [comment.line for comment in pull.reviews[1].comments] == [3, 41]
    assert "Nit" not in pull.reviews[1].body + pull.check.summary


def test_a_file_that_the_base_no_longer_skips_is_read(world, cast):
    world.maintainer.pushes("main", {".gitattributes": "made.py linguist-generated\n"})
    cast.both_approve()
    world.pull_request({"made.py": "made = 1\n"})
    cast.both_approve()

    rebased(world, {".gitattributes": None}, {"made.py": "made = 1\n"})

    assert ["+made = 1" in brief for brief in cast.critic.briefs] == [False, True]


def test_an_approval_is_not_carried_past_a_blocker_from_an_unfinished_review(world, cast):
    cast.both_approve()
    pull = world.pull_request()
    cast.critic.then(verdict("incomplete", finding("Three is wrong"))).approves(settles=["C1"])
    cast.reviewer.approves().approves()
    world.maintainer.pushes("topic", priced(3))
    world.settle()

    world.maintainer.pushes("topic", priced(2))
    world.settle()

    assert pull.check.conclusion == "success"


LOCK = 'version = 3\n# hidden = 1\n[[package]]\nname = "a"\nversion = "1.0.0"\n'


@pytest.mark.parametrize(
    ("path", "text"), [("made/a.py", "hidden = 1\n" + LONG), ("Cargo.lock", LOCK)]
)
def test_a_rename_cannot_pass_off_a_file_that_was_not_read_line_by_line(world, cast, path, text):
    world.maintainer.pushes("main", {".gitattributes": "made/** linguist-generated\n"})
    cast.both_approve()
    world.pull_request({path: text})
    cast.both_approve()

    world.maintainer.pushes("topic", {path: None, "auth.txt": text})
    world.settle()

    assert "hidden = 1" in diff_in(cast.critic.briefs[1])


def test_skipped_files_are_named_when_they_change_and_cost_nothing_to_drop(world, cast):
    world.maintainer.pushes("main", {".gitattributes": "made/** linguist-generated\n"})
    cast.both_approve()
    pull = world.pull_request(priced(2) | {"made/a.py": LONG})
    cast.both_approve()

    for text in (LONG * 2, None):
        world.maintainer.pushes("topic", {"made/a.py": text})
        world.settle()

    assert ["`made/a.py`" in review.body for review in pull.reviews] == [True, False]
    _, second = cast.critic.briefs
    assert ("and skipped: made/a.py" in second, "item_1" in second) == (True, False)
    assert pull.check.conclusion == "success"


def test_a_blocker_that_resembles_another_roles_is_given_in_full_and_challenged(world, cast):
    cast.critic.rejects(finding("price returns an even amount")).rejects(holds=["C1"])
    cast.reviewer.approves().rejects(finding("price returns a negative amount", remedy="Clamp it."))
    pull = world.pull_request()

    world.maintainer.pushes("topic", priced(-2))
    world.settle()

    assert "Clamp it." in pull.reviews[1].body
    assert "So: price returns an even amount" not in pull.reviews[1].body
    assert (len(pull.threads), len(cast.verifier.briefs)) == (1, 2)
