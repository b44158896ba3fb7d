"""A merge group passes only if each pull request in it does, and costs nothing."""

import pytest

from bot.core import merge_queue
from bot.core.check import Check
from bot.simulator.github import CheckRun
from tests.support.cast import finding, priced, verdict
from tests.support.world import wait_until

METHODS = ["merge", "squash", "rebase"]
CONFIG = ".github/gatecrew.toml"


def approved(world, cast, name, **options):
    cast.both_approve()
    world.maintainer.pushes(name, {f"{name}.py": "x = 1\n"})
    return world.pull_request({f"{name}.py": "x = 2\n"}, branch=name, **options)


def rejected(world, cast):
    cast.critic.rejects(finding("Too cheap"))
    cast.reviewer.approves()
    return world.pull_request()


def set_mode(world, mode):
    world.maintainer.pushes("main", {CONFIG: f'[review]\nmode = "{mode}"\n'})
    world.settle()


def queued(world, pull, method="merge"):
    group = world.maintainer.enqueues(pull, method)
    world.settle()
    return group


@pytest.mark.parametrize("method", METHODS)
def test_a_group_is_as_good_as_everything_in_it(world, cast, method):
    first, bad, last = approved(world, cast, "a"), rejected(world, cast), approved(world, cast, "b")
    world.maintainer.pushes("main", {"notes.md": "Meanwhile.\n"})

    groups = [queued(world, pull, method) for pull in (first, bad, last)]

    assert [group.check.conclusion for group in groups] == ["success", "failure", "failure"]
    assert groups[2].check.title == "Held back by #2"
    assert "#2: Not approved: 1 blocking finding" in groups[2].check.summary

    world.maintainer.closes(bad)
    world.settle()

    assert world.repo.queue.groups[1].check.title == "Approved: 2 pull requests in this group"
    assert len(cast.critic.briefs) == 3


@pytest.mark.parametrize("method", METHODS)
def test_a_later_approval_does_not_pass_the_head_that_was_queued(world, cast, method):
    pull = rejected(world, cast)
    with world.webhooks_lost() as late:
        group = world.maintainer.enqueues(pull, method)
    cast.critic.approves(settles=["C1"])
    cast.reviewer.approves()
    world.maintainer.pushes("topic", priced(3))
    world.settle()

    world.hub.redeliver(late[0])
    world.settle()

    assert (pull.check.conclusion, group.check.conclusion) == ("success", "failure")
    assert f"#1: What was queued is not its present head, {pull.head[:7]}" in group.check.summary


def test_nothing_rides_along_from_an_entry_that_was_never_heard_of(world, cast):
    bad, good = rejected(world, cast), approved(world, cast, "a")
    with world.webhooks_lost() as lost:
        world.maintainer.enqueues(bad, "squash")
        group = world.maintainer.enqueues(good, "squash")
        world.maintainer.closes(bad)

    world.hub.redeliver(lost[1])
    world.settle()

    assert group.check.conclusion == "failure"


def test_an_entry_that_merges_as_the_group_is_checked_does_not_fail_it(world, cast):
    first, second = approved(world, cast, "a"), approved(world, cast, "b")
    queued(world, first, "squash")
    world.hub.before("GET", "/pulls/1$", lambda: world.maintainer.merges(first))

    group = queued(world, second, "squash")

    assert group.check.title == "Approved: 1 pull request in this group"


def test_a_review_against_another_base_does_not_count(world, cast):
    world.maintainer.pushes("release", {"notes.md": "Old.\n"})
    pull = approved(world, cast, "a", base="release")
    with world.webhooks_lost():
        world.maintainer.changes_base(pull, "main")

    group = queued(world, pull)

    assert group.check.conclusion == "failure"
    assert "#1: It has not been reviewed against main" in group.check.summary


@pytest.mark.parametrize(
    ("more", "conclusion"), [({}, "success"), ({"a.py": None}, "failure")], ids=["keeps", "undoes"]
)
def test_an_entry_may_include_the_one_ahead_but_not_undo_it_unread(world, cast, more, conclusion):
    first = approved(world, cast, "a")
    cast.both_approve()
    world.maintainer.pushes("b", {"b.py": "y = 1\n"} | more, start=first.head)
    second = world.maintainer.opens_pull("b")
    world.settle()
    queued(world, first)

    assert queued(world, second).check.conclusion == conclusion


def test_what_the_base_lost_unnoticed_does_not_come_back_unread(world, cast):
    start = world.repo.tip("main")
    world.maintainer.pushes("main", {"bad.py": "BAD = 1\n"})
    pull = approved(world, cast, "a")
    with world.webhooks_lost():
        world.maintainer.rewinds("main", start)

    check = queued(world, pull, "squash").check

    assert check.conclusion == "failure"
    assert "#1: What was queued differs from the patch that was reviewed" in check.summary


def test_a_group_has_the_present_mode_though_no_one_heard_of_the_change(world, cast):
    set_mode(world, "advisory")
    pull = rejected(world, cast)
    with world.webhooks_lost():
        set_mode(world, "blocking")

    assert queued(world, pull).check.conclusion == "failure"


def test_a_group_in_the_queue_follows_a_change_of_mode(world, cast):
    set_mode(world, "advisory")
    group = queued(world, rejected(world, cast))
    assert group.check.conclusion == "neutral"

    set_mode(world, "blocking")

    assert group.check.conclusion == "failure"


@pytest.mark.parametrize("status", [None, 403, 502])
def test_in_advisory_mode_not_even_an_unreviewed_or_unchecked_group_fails(world, status):
    set_mode(world, "advisory")
    with world.webhooks_lost():
        pull = world.pull_request()
    if status:
        world.hub.fail("GET", "/pulls/1$", status)

    assert queued(world, pull).check.conclusion == "neutral"


def test_an_unreviewed_pull_request_fails_its_group_until_a_rerun_after_its_review(world, cast):
    with world.webhooks_lost():
        pull = world.pull_request()
    group = queued(world, pull)
    assert (group.check.conclusion, cast.critic.briefs) == ("failure", [])
    cast.both_approve()
    world.says(pull, "/gatecrew review")

    world.maintainer.reruns(group.check)
    world.settle()

    assert group.check.conclusion == "success"


def test_a_rerun_of_the_suite_answers_a_group_whose_webhook_was_lost(world, cast):
    pull = approved(world, cast, "a")
    with world.webhooks_lost():
        group = world.maintainer.enqueues(pull)

    world.maintainer.reruns(CheckRun(name="Gatecrew", head_sha=group.head), suite=True)
    world.settle()

    assert group.check.conclusion == "success"


def test_a_review_that_is_under_way_is_waited_for(world, cast):
    def slow(request):
        group = world.maintainer.enqueues(world.pull)
        wait_until(lambda: group.check and group.check.title == "Waiting for the review of #1")
        return verdict("approved")

    cast.critic.then(slow)
    cast.reviewer.approves()

    world.pull_request()

    assert world.repo.queue.groups[0].check.conclusion == "success"


def test_the_check_outlasts_an_outage_and_a_restart(world, cast):
    pull = approved(world, cast, "a")
    world.hub.fail("POST", "/check-runs$", 502, times=2)

    group = world.maintainer.enqueues(pull)
    wait_until(lambda: any(exchange.status == 502 for exchange in world.hub.exchanges))
    world.restart()
    world.settle()

    assert group.check.conclusion == "success"


def test_a_group_that_cannot_be_checked_fails_and_says_why(world, cast):
    pull = approved(world, cast, "a")
    world.hub.fail("GET", "/pulls/1$", 403)

    check = queued(world, pull).check

    assert (check.conclusion, check.title) == ("failure", "This group could not be checked")
    assert "Check the App's permissions" in check.summary


@pytest.mark.parametrize(
    ("states", "patient", "state"),
    [
        (["success", "in_progress"], True, "in_progress"),
        (["success", "action_required"], True, "failure"),
        (["in_progress", "failure"], True, "failure"),
        (["success", "in_progress"], False, "failure"),
        (["cancelled"], True, "failure"),
    ],
)
def test_a_group_has_its_worst_result_and_blocks_only_outside_advisory_mode(states, patient, state):
    checks = {pull: Check(each, "") for pull, each in enumerate(states, 1)}

    check = merge_queue.group_check(checks, patient=patient)

    assert check.state == state
    assert merge_queue.in_mode(check, "", advisory=True)[0].state == "neutral"
