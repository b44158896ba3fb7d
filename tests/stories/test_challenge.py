"""A blocker must survive a challenge."""

import socket

import pytest

from bot.simulator.model.replies import call, thinking_only, together
from tests.support.cast import finding, priced, verdict, verification, writing


def a_test(assertion):
    return (
        "import unittest\n\nimport shop\n\n\nclass Fault(unittest.TestCase):\n"
        f"    def test_it(self):\n        {assertion}\n"
    )


IS_ODD = a_test("self.assertEqual(shop.price() % 2, 1)")
IS_TEXT = a_test("self.assertTrue(isinstance(shop.price(), str))")


def everything_posted(pull):
    return "\n".join(post.body for review in pull.reviews for post in (review, *review.comments))


@pytest.mark.parametrize(
    ("quote", "objection"),
    [("", "Give `quote`"), ("def price", "is on line 1"), ("return 7", "not in the file")],
)
def test_a_blocker_must_quote_its_line(world, cast, quote, objection):
    cast.critic.rejects(finding("Even", quote=quote)).rejects(finding("Even", quote="return  2"))
    cast.reviewer.approves()

    pull = world.pull_request()

    assert objection in cast.critic.results[0][0]
    assert pull.check.conclusion == "failure"


def test_the_comment_shows_the_reproduction_and_the_same_test_confirms_the_fix(
    world, cast, sandbox
):
    cast.critic.script.always(verdict("approved"))
    cast.reviewer.rejects(finding("The price is even"))
    cast.verifier.tests("test_fault.py", IS_ODD, worked_before=True)
    pull = world.pull_request(priced(2))

    (comment,) = pull.reviews[0].comments
    assert "`test_fault.py` fails on the change and passes on the base" in comment.body
    assert IS_ODD in comment.body
    assert "0 != 1" in comment.body
    assert "Read it." not in cast.verifier.briefs[0]

    cast.reviewer.approves(settles=["R1"]).rejects(holds=["R1"])
    world.maintainer.pushes("topic", priced(4))
    world.settle()
    assert "its reproduction still fails" in cast.reviewer.results[0][0]
    assert pull.check.conclusion == "failure"

    cast.reviewer.approves(settles=["R1"])
    world.maintainer.pushes("topic", priced(3))
    world.settle()
    assert "Its test now passes." in pull.reviews[-1].body
    assert (pull.check.conclusion, len(cast.verifier.briefs)) == ("success", 1)
    assert world.own_pushes == []


def test_a_test_that_passes_reproduces_nothing_and_refutes_nothing(world, cast, sandbox):
    cast.critic.approves()
    cast.reviewer.rejects(finding("The price is even"))
    # Its edit of the code would make the test fail, but only the test is taken.
    cast.verifier.then(
        together(
            *writing({"test_fault.py": IS_ODD} | priced(4)),
            verification("confirmed", test="test_fault.py"),
        )
    )

    pull = world.pull_request(priced(3))

    assert "Reproduced" not in everything_posted(pull)
    assert pull.check.conclusion == "failure"


def test_a_withdrawn_finding_is_only_folded_away_on_the_check_and_stays_away(world, cast):
    cast.critic.approves().approves(finding("That price must be wrong", "minor"))
    cast.reviewer.rejects(finding("The price must be wrong")).approves(withdraws=["R1"]).approves()
    cast.verifier.says("refuted")
    pull = world.pull_request()

    assert "I call it refuted." in cast.reviewer.briefs[1]
    assert pull.check.conclusion == "success"
    assert "must be wrong" in pull.check.summary.partition("<summary>1 finding withdrawn")[2]

    world.maintainer.pushes("topic", priced(3))
    world.settle()
    assert "R1 (withdrawn)" in cast.critic.briefs[1]
    assert "must be wrong" not in everything_posted(pull)


def test_a_finding_that_its_role_holds_goes_up_with_both_positions(world, cast):
    cast.critic.approves()
    cast.reviewer.rejects(finding("Wrong")).rejects(holds=["R1"])
    cast.verifier.says("refuted")

    pull = world.pull_request()

    (comment,) = pull.reviews[0].comments
    assert "I call it refuted." in comment.body
    assert "I find R1 open." in comment.body
    assert pull.check.conclusion == "failure"


@pytest.mark.parametrize("silent", ["verifier", "reviewer"])
def test_no_silence_clears_a_blocker(world, cast, silent):
    cast.critic.approves()
    cast.reviewer.rejects(finding("Wrong"))
    if silent == "reviewer":
        cast.verifier.says("refuted")
    getattr(cast, silent).then(*[thinking_only()] * 4)

    assert world.pull_request().check.conclusion == "failure"


def test_a_role_that_meets_another_fault_while_giving_way_need_not_approve(world, cast):
    cast.critic.approves()
    cast.reviewer.rejects(finding("Mistaken")).rejects(finding("Real"), withdraws=["R1"])
    cast.verifier.says("refuted")

    pull = world.pull_request()

    assert "`R2` `shop.py:2` Real" in pull.reviews[0].comments[0].body
    assert pull.check.conclusion == "failure"


def test_withdrawing_one_blocker_leaves_the_other(world, cast):
    cast.critic.approves()
    cast.reviewer.rejects(finding("Mistaken"), finding("Real")).approves(withdraws=["R1"])
    cast.api.script("You are the verifier", "## R1").then(verification("refuted"))

    pull = world.pull_request()

    assert (pull.check.conclusion, pull.check.title) == (
        "failure",
        "Not approved: 1 blocking finding",
    )


def test_a_fault_that_the_base_has_too_does_not_block_even_if_the_reviewer_holds(
    world, cast, sandbox
):
    cast.critic.approves()
    cast.reviewer.rejects(finding("Not text")).rejects(holds=["R1"]).approves(holds=["R1"])
    cast.verifier.tests("test_fault.py", IS_TEXT, "older")

    pull = world.pull_request()

    (comment,) = pull.reviews[0].comments
    assert "**Minor** `R1`" in comment.body
    assert "fails there in the same way" in comment.body
    assert pull.check.conclusion == "success"


@pytest.mark.parametrize(
    ("ruling", "conclusion"),
    [
        (verdict("changes_requested", holds=["C1"]), "failure"),
        (verdict("approved", withdraws=["C1"]), "success"),
    ],
)
def test_the_critic_rules_on_an_older_fault_as_it_may_be_the_one_to_mend(
    world, cast, sandbox, ruling, conclusion
):
    cast.critic.rejects(finding("Still not text")).then(ruling)
    cast.reviewer.approves()
    cast.verifier.tests("test_fault.py", IS_TEXT, "older")

    pull = world.pull_request()

    assert (pull.check.conclusion, len(pull.reviews[0].comments)) == (conclusion, 1)


def test_one_fault_from_two_roles_is_one_finding_that_both_must_close(world, cast):
    cast.critic.rejects(finding("The price ignores the discount")).approves(settles=["C1"])
    cast.reviewer.rejects(finding("Discounts are ignored by price")).rejects(holds=["C1"])
    pull = world.pull_request()

    (comment,) = pull.reviews[0].comments
    assert "Discounts are ignored" in comment.body
    assert (pull.check.title, len(cast.verifier.briefs)) == ("Not approved: 1 blocking finding", 1)

    world.maintainer.pushes("topic", priced(3))
    world.settle()
    assert (pull.check.conclusion, pull.threads[0].resolved) == ("failure", False)


def test_the_verifier_joins_two_findings_that_share_no_place_or_words(world, cast):
    cast.critic.rejects(finding("Too cheap"))
    cast.reviewer.rejects(finding("Stale", path="test_shop.py", line=8, quote="assertGreater"))
    cast.api.script("You are the verifier", "## R1").then(
        verification("confirmed", same_as="R7"), verification("confirmed", same_as="C1")
    )

    pull = world.pull_request()

    assert "Stale" in pull.reviews[0].comments[0].body
    assert "R1" not in everything_posted(pull)
    assert pull.check.title == "Not approved: 1 blocking finding"


def test_a_strangers_code_and_set_up_never_get_the_network(world, cast, sandbox):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        dial = f"import socket; socket.socket().connect_ex({server.getsockname()})\n"
        config = '[commands]\nsetup = "python3 shop.py"\ntest = "python3 -m unittest"\n'
        world.maintainer.pushes("main", {".github/gatecrew.toml": config})
        world.stranger.pushes("topic", {"shop.py": priced(2)["shop.py"] + dial}, fork=True)
        pull = world.stranger.opens_pull("topic", fork=True)
        cast.critic.approves()
        cast.reviewer.rejects(finding("Even"))
        cast.verifier.then(call("run", command="python3 shop.py")).tests("test_fault.py", IS_ODD)

        world.says(pull, "/gatecrew review")

        assert "Reproduced" in everything_posted(pull)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_joined_findings_test_is_shown_and_still_guards_it(world, cast, sandbox):
    cast.critic.rejects(finding("Too cheap")).approves(settles=["C1"])
    cast.reviewer.rejects(finding("Even amounts")).approves(settles=["C1"]).rejects(holds=["C1"])
    said = verification("confirmed", test="test_fault.py", same_as="C1")
    cast.api.script("You are the verifier", "## R1").then(
        together(*writing({"test_fault.py": IS_ODD}), said)
    )
    pull = world.pull_request()

    world.maintainer.pushes("topic", priced(4))
    world.settle()

    assert IS_ODD in pull.reviews[0].comments[0].body
    assert pull.check.conclusion == "failure"


def test_proof_that_one_twin_is_older_does_not_excuse_the_other(world, cast, sandbox):
    cast.critic.rejects(finding("price returns a number, not text")).approves(withdraws=["C1"])
    cast.reviewer.rejects(finding("price returns double, overcharging")).rejects(holds=["C1"])
    cast.verifier.tests("test_fault.py", IS_TEXT, "older")

    assert world.pull_request().check.conclusion == "failure"


def test_a_settled_fault_that_comes_back_is_reopened_by_its_test(world, cast, sandbox):
    cast.critic.script.always(verdict("approved"))
    cast.reviewer.rejects(finding("Even")).approves(settles=["R1"]).rejects(holds=["R1"])
    cast.verifier.tests("test_fault.py", IS_ODD)
    pull = world.pull_request(priced(2))
    refused = pull.head
    world.maintainer.pushes("topic", priced(3))
    world.settle()

    world.maintainer.rewinds("topic", refused)
    world.settle()

    assert "Its test still fails." in pull.reviews[-1].body
    assert pull.check.conclusion == "failure"
