"""The developer pushes to a person's branch only when asked."""

import pytest

from bot.simulator.model.replies import together
from tests.support.cast import finding, priced, verdict, work, writing


@pytest.fixture
def refused(world, cast):
    cast.critic.rejects(finding("Too cheap"))
    cast.reviewer.approves(finding("A vague name", "minor", line=1))
    return world.pull_request()


def test_the_command_brings_one_fix_on_top_of_the_persons_commit(world, cast, refused):
    theirs = refused.head
    cast.developer.writes(priced(3), title="Ask three", fixes=["C1", "R1"])
    cast.critic.approves(settles=["C1"])
    cast.reviewer.approves(settles=["R1"])

    command = world.says(refused, "/Gatecrew FIX")

    assert command.reactions == ["eyes"]
    (push,) = world.own_pushes
    assert (push.before, push.subjects) == (theirs, ("Ask three (C1, R1)",))
    assert refused.check.conclusion == "success"

    cast.critic.rejects(finding("Four is unlucky"))
    cast.reviewer.approves()
    world.maintainer.pushes("topic", priced(1))
    world.settle()

    assert (len(world.own_pushes), refused.check.conclusion) == (1, "failure")


def test_the_label_holds_until_it_is_removed(world, cast):
    cast.critic.rejects(finding("Too cheap")).approves(settles=["C1"])
    cast.critic.rejects(finding("Four is unlucky")).approves(settles=["C2"])
    cast.critic.rejects(finding("And again"))
    cast.reviewer.script.always(verdict("approved"))
    cast.developer.writes(priced(3), fixes=["C1"]).writes(priced(5), fixes=["C2"])
    pull = world.pull_request()

    world.maintainer.labels(pull, "gatecrew:fix")
    world.settle()
    world.maintainer.pushes("topic", priced(4))
    world.settle()
    assert (len(world.own_pushes), pull.check.conclusion) == (2, "success")

    world.maintainer.unlabels(pull, "gatecrew:fix")
    world.maintainer.pushes("topic", priced(6))
    world.settle()
    assert (len(world.own_pushes), pull.check.conclusion) == (2, "failure")


def test_two_cycles_then_a_person(world, cast):
    cast.critic.rejects(finding("Too cheap")).rejects(holds=["C1"]).rejects(holds=["C1"])
    cast.reviewer.script.always(verdict("approved"))
    cast.developer.writes(priced(3), fixes=["C1"]).writes(priced(4), fixes=["C1"])
    pull = world.pull_request()

    world.says(pull, "/gatecrew fix")

    assert (len(world.own_pushes), len(world.notices(pull))) == (2, 1)
    assert pull.labels == ["gatecrew:needs-human"]
    assert pull.check.conclusion == "action_required"


def test_no_one_else_can_ask_and_neither_can_a_quotation(world, refused):
    world.stranger.comments(refused, "/gatecrew fix")
    world.repo.person("helper[bot]").comments(refused, "/gatecrew fix")
    world.repo.person("contributor", "triage").labels(refused, "gatecrew:fix")
    world.maintainer.edits_comment(world.maintainer.comments(refused, "Hm."), "/gatecrew fix")
    world.says(refused, "> /gatecrew fix\n\nNot yet.")

    assert (world.own_pushes, refused.check.conclusion) == ([], "failure")


def test_a_commit_that_the_person_dropped_meanwhile_is_not_brought_back(world, cast, refused):
    kept = refused.head
    cast.critic.rejects(holds=["C1"])
    cast.reviewer.approves(holds=["R1"])
    world.maintainer.pushes("topic", {"secret.txt": "oops\n"})
    world.settle()

    def rewinding(request):
        world.hub.before("GET", "/info/refs", lambda: None)  # Gatecrew's last look at the branch
        world.hub.before("GET", "/info/refs", lambda: world.maintainer.rewinds("topic", kept))
        return together(*writing(priced(3)), work(fixes=["C1", "R1"]))

    cast.developer.then(rewinding)
    cast.critic.approves(settles=["C1"])
    cast.reviewer.approves(settles=["R1"])

    world.says(refused, "/gatecrew fix")

    assert (refused.head, world.own_pushes) == (kept, [])


def test_minor_findings_are_fixed_on_request_and_then_there_is_nothing_to_fix(world, cast):
    cast.critic.approves().approves()
    cast.reviewer.approves(finding("A vague name", "minor")).approves(settles=["R1"])
    cast.developer.writes(priced(3), fixes=["R1"])
    pull = world.pull_request()

    world.says(pull, "/gatecrew fix")
    world.says(pull, "/gatecrew fix")

    assert len(world.own_pushes) == 1
    assert "no open finding" in world.notices(pull)[0]
    assert pull.check.conclusion == "success"


@pytest.mark.parametrize(
    ("branch", "fork", "reason"), [("topic", True, "a fork"), ("main", False, "the default branch")]
)
def test_nothing_is_pushed_to_a_fork_or_the_default_branch(world, cast, branch, fork, reason):
    cast.critic.rejects(finding("Too cheap"))
    cast.reviewer.approves()
    world.maintainer.pushes("release", {"notes.md": "Old.\n"})
    world.maintainer.pushes(branch, priced(2), fork=fork)
    pull = world.maintainer.opens_pull(branch, base="release", fork=fork)

    world.says(pull, "/gatecrew fix")

    assert reason in world.notices(pull)[0]
    assert (world.own_pushes, pull.check.conclusion) == ([], "failure")


@pytest.mark.parametrize("afterwards", ["a push", "/gatecrew review"])
def test_leave_does_not_outlive_a_stop(world, cast, refused, afterwards):
    cast.developer.then(work(status="blocked"))
    world.says(refused, "/gatecrew fix")

    if afterwards == "a push":
        cast.critic.rejects(holds=["C1"])
        cast.reviewer.approves(holds=["R1"])
        world.maintainer.pushes("topic", priced(3))
        world.settle()
    else:
        world.says(refused, afterwards)

    assert (world.own_pushes, refused.check.conclusion) == ([], "failure")


def test_taking_the_label_off_stops_the_push_and_the_command_still_works(world, cast, refused):
    def unlabelled(request):
        world.maintainer.unlabels(refused, "gatecrew:fix")
        return together(*writing(priced(3)), work(fixes=["C1", "R1"]))

    cast.developer.then(work(status="blocked"), unlabelled)
    world.says(refused, "/gatecrew fix")
    world.maintainer.labels(refused, "gatecrew:fix")
    world.settle()
    assert (world.own_pushes, refused.check.conclusion) == ([], "failure")

    cast.developer.writes(priced(3), fixes=["C1", "R1"])
    cast.critic.approves(settles=["C1"])
    cast.reviewer.approves(settles=["R1"])
    world.says(refused, "/gatecrew fix")

    assert refused.check.conclusion == "success"
    assert "| Critic | Approved. | 1 of 2 |" in refused.check.summary


def test_a_label_put_back_by_someone_without_write_access_gives_no_leave(world, cast):
    cast.both_approve()
    pull = world.pull_request()
    world.maintainer.labels(pull, "gatecrew:fix")
    world.settle()
    cast.critic.rejects(finding("Too cheap"))
    cast.reviewer.approves()

    world.maintainer.unlabels(pull, "gatecrew:fix")
    world.repo.person("contributor", "triage").labels(pull, "gatecrew:fix")
    world.maintainer.pushes("topic", priced(3))
    world.settle()

    assert (world.own_pushes, pull.check.conclusion) == ([], "failure")
