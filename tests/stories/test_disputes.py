"""People can argue with a finding, dismiss it, or override the check."""

import pytest

from bot.simulator.model.replies import thinking_only, together
from tests.support.cast import finding, priced, verdict, verification, work, writing

CHEAP = finding("The price is far too cheap")


@pytest.fixture
def pull(world, cast):
    cast.critic.rejects(CHEAP)
    cast.reviewer.script.always(verdict("approved"))
    return world.pull_request()


def replied(world, thread, text, person=None):
    (person or world.maintainer).replies(thread, text)
    world.settle()
    return [reply.body for reply in thread.replies if reply.author == world.hub.login]


def answer_to(world, place, text):
    world.says(place, text)
    return place.comments[-1].body


def pushed(world, files):
    world.maintainer.pushes("topic", files)
    world.settle()


def test_a_reply_goes_to_the_role_which_holds_and_then_withdraws(world, cast, pull):
    (thread,) = pull.threads
    cast.critic.rejects(holds=["C1"]).approves(withdraws=["C1"])

    (held,) = replied(world, thread, "It is a sale.")
    assert "The critic holds C1" in held
    assert "I find C1 open." in held
    assert "It is a sale." in cast.critic.briefs[1]
    assert (pull.check.conclusion, thread.resolved) == ("failure", False)

    _, withdrawn = replied(world, thread, "See the issue.")
    assert "The critic withdraws C1" in withdrawn
    assert (pull.check.conclusion, thread.resolved, len(pull.reviews)) == ("success", True, 1)


def test_a_strangers_reply_costs_nothing(world, cast, pull):
    assert replied(world, pull.threads[0], "Wrong.", world.stranger) == []
    assert len(cast.critic.briefs) == 1


def test_a_role_that_fails_to_answer_leaves_its_finding_standing(world, cast, pull):
    cast.critic.then(*[thinking_only()] * 4)

    (reply,) = replied(world, pull.threads[0], "Wrong.")

    assert "C1 stands for now" in reply
    assert pull.check.conclusion == "failure"


def test_both_roles_answer_for_a_finding_that_they_share(world, cast):
    cast.critic.rejects(CHEAP).approves(withdraws=["C1"])
    cast.reviewer.rejects(CHEAP).rejects(holds=["C1"])
    pull = world.pull_request()

    first, second = replied(world, pull.threads[0], "Wrong.")

    assert ("critic withdraws" in first, "reviewer holds" in second) == (True, True)
    assert pull.check.conclusion == "failure"


def test_a_dismissal_is_recorded_costs_nothing_and_is_for_good(world, cast, pull):
    assert "Dismissed C1" in answer_to(world, pull, "/gatecrew dismiss c1 it is a sale")

    assert (pull.check.conclusion, len(cast.critic.briefs)) == ("success", 1)
    assert "Dismissed by `maintainer`" in pull.check.summary
    assert "it is a sale" in pull.check.summary

    cast.critic.rejects(finding("That price is still cheap"))
    pushed(world, priced(3))
    assert "C1 (dismissed by a maintainer)" in cast.critic.briefs[1]
    assert (pull.check.conclusion, [t.resolved for t in pull.threads]) == ("success", [True])


@pytest.mark.parametrize(("same_as", "conclusion"), [("C1", "success"), (None, "failure")])
def test_the_verifier_tells_a_dismissed_fault_in_new_words_from_another(
    world, cast, pull, same_as, conclusion
):
    replied(world, pull.threads[0], "/gatecrew dismiss it is a sale")
    cast.critic.rejects(finding("Margins vanish", line=1, quote="def price"))
    cast.verifier.then(verification("confirmed", same_as=same_as))

    pushed(world, priced(3))

    assert pull.check.conclusion == conclusion


def test_a_dismissed_static_blocker_stays_dismissed(world, cast):
    unsafe = "import os\n\n\ndef value(name):\n    return os.system('ls ' + name)\n"
    cast.critic.script.always(verdict("approved"))
    cast.reviewer.script.always(verdict("approved"))
    pull = world.pull_request({"a.py": unsafe})
    assert pull.check.conclusion == "failure"

    assert "cannot weigh an argument" in replied(world, pull.threads[0], "It is safe.")[0]
    world.says(pull, "/gatecrew dismiss S1 the input is ours")
    pushed(world, {"a.py": f"# Ours.\n{unsafe}"})
    pushed(world, {"a.py": None, "b.py": f"# Ours.\n{unsafe}"})

    assert (pull.check.conclusion, len(pull.threads)) == ("success", 1)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("dismiss C1", "your reason"),
        ("dismiss C7 no", "Those open are: C1"),
        ("override", "your reason"),
    ],
)
def test_a_ruling_that_is_not_whole_changes_nothing(world, pull, command, words):
    assert words in answer_to(world, pull, f"/gatecrew {command}")
    assert pull.check.conclusion == "failure"


def test_only_write_access_overrules(world, pull):
    world.stranger.comments(pull, "/gatecrew dismiss C1 trust me")
    world.stranger.comments(pull, "/gatecrew override trust me")
    world.stranger.labels(pull, "gatecrew:skip")
    world.settle()

    assert pull.check.conclusion == "failure"


@pytest.mark.parametrize("reason", ["the site is down", "gatecrew:skip"])
def test_an_override_is_recorded_and_holds_for_one_commit(world, cast, pull, reason):
    if reason == "gatecrew:skip":
        world.maintainer.labels(pull, reason)
        world.settle()
    else:
        world.says(pull, f"/gatecrew override {reason}")

    assert (pull.check.conclusion, pull.check.title) == ("success", "Overridden by maintainer")
    assert reason in pull.check.summary

    cast.critic.rejects(holds=["C1"])
    pushed(world, priced(3))
    assert pull.check.conclusion == "failure"


@pytest.mark.parametrize(
    ("in_thread", "words", "left"),
    [
        (True, "R1 covers it", "R1"),
        (False, "C1 R1 is the real one", "R1"),
        (False, "C1, r1 no", ""),
    ],
)
def test_a_reason_may_name_a_finding_without_dismissing_it(world, cast, in_thread, words, left):
    cast.critic.rejects(CHEAP)
    cast.reviewer.rejects(finding("Unsafe"))
    pull = world.pull_request()

    if in_thread:
        replied(world, pull.threads[0], f"/gatecrew dismiss {words}")
    else:
        world.says(pull, f"/gatecrew dismiss {words}")

    assert [thread.resolved for thread in pull.threads] == [True, not left]


def test_a_dismissed_minor_finding_buries_no_blocker(world, cast):
    cast.critic.approves(finding("The export endpoint has no docstring", "minor", line=None))
    cast.critic.rejects(finding("The export endpoint has no authentication", line=None))
    cast.reviewer.script.always(verdict("approved"))
    pull = world.pull_request()
    world.says(pull, "/gatecrew dismiss C1 no need")

    pushed(world, priced(3))

    assert pull.check.conclusion == "failure"


def test_a_fix_for_a_finding_that_was_dismissed_meanwhile_is_not_pushed(world, cast, pull):
    def meanwhile(request):
        world.maintainer.comments(pull, "/gatecrew dismiss C1 it is a sale")
        world.hub.flush()
        return together(*writing(priced(3)), work(fixes=["C1"]))

    cast.developer.then(meanwhile)

    world.says(pull, "/gatecrew fix")

    assert (world.own_pushes, pull.check.conclusion) == ([], "success")


def test_a_command_on_a_closed_pull_request_is_answered(world, pull):
    world.maintainer.closes(pull)

    assert "is closed" in answer_to(world, pull, "/gatecrew review")
