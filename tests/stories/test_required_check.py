"""The check can be required: strangers, the Re-run button, stacks and bursts of pushes."""

import json
import time
from contextlib import closing

import pytest

from bot.core.values import Request
from bot.github.repository import GitHubRepository
from bot.simulator.model.replies import thinking_only
from tests.support.app import app_on, origin_of
from tests.support.cast import finding, priced, verdict
from tests.support.world import wait_until

WAITING = "Waiting for a maintainer's /gatecrew review"
CONFIG = ".github/gatecrew.toml"


def from_a_stranger(world, fork=True, **options):
    world.stranger.pushes("topic", priced(2), fork=fork)
    pull = world.stranger.opens_pull("topic", fork=fork, **options)
    world.settle()
    return pull


def arrive(world, deliveries):
    for delivery in deliveries:
        world.hub.redeliver(delivery)
        world.settle()


def rerun(world, check, **options):
    world.maintainer.reruns(check, **options)
    world.settle()


def a_moment_later():
    time.sleep(1)  # GitHub's timestamps are whole seconds


# Strangers.


@pytest.mark.parametrize("order", [list, reversed])
def test_a_command_does_not_admit_what_was_pushed_after_it(world, cast, order):
    pull = from_a_stranger(world)
    with world.webhooks_lost() as late:
        world.maintainer.comments(pull, "/gatecrew review")
        a_moment_later()
        world.stranger.pushes("topic", priced(3), fork=True)

    arrive(world, order(late))

    assert (pull.check.title, cast.critic.briefs) == (WAITING, [])
    (notice,) = world.notices(pull)
    assert "@maintainer This pull request may have changed since you asked" in notice


def test_a_late_webhook_for_an_earlier_push_takes_no_admission_away(world, cast):
    pull = from_a_stranger(world)
    with world.webhooks_lost() as late:
        world.stranger.pushes("topic", priced(3), fork=True)
        a_moment_later()
        world.maintainer.comments(pull, "/gatecrew review")
    cast.both_approve()

    arrive(world, reversed(late))

    assert pull.check.conclusion == "success"


def test_a_head_whose_webhook_was_lost_is_not_admitted_until_a_maintainer_asks(world, cast):
    pull = from_a_stranger(world)
    cast.both_approve()
    world.says(pull, "/gatecrew review")
    with world.webhooks_lost():
        world.stranger.pushes("topic", priced(3), fork=True)

    world.stranger.comments(pull, "/gatecrew review")
    world.settle()
    assert (pull.check.title, len(cast.critic.briefs)) == (WAITING, 1)

    cast.both_approve()
    world.says(pull, "/gatecrew review")
    assert pull.check.conclusion == "success"


def test_a_pull_request_older_than_the_installation_is_admitted_by_a_command(world, cast):
    with world.webhooks_lost():
        pull = from_a_stranger(world)
    cast.both_approve()

    world.says(pull, "/gatecrew review")

    assert pull.check.conclusion == "success"


@pytest.mark.parametrize("fork", [True, False])
def test_a_push_in_the_very_turn_that_admits_a_head_is_not_read(world, cast, fork):
    pull = from_a_stranger(world, fork)
    world.hub.before("GET", "/pulls/1$", lambda: None)
    world.hub.before(
        "GET", "/pulls/1$", lambda: world.stranger.pushes("topic", priced(3), fork=fork)
    )
    cast.both_approve()

    world.says(pull, "/gatecrew review")

    (brief,) = cast.critic.briefs
    assert "+    return 2" in brief
    assert (pull.check.title, pull.reviews) == (WAITING, [])


@pytest.mark.parametrize("act", ["marks_ready", "reopens", "changes_base", "reruns"])
@pytest.mark.parametrize("overtaken", [False, True])
def test_a_maintainers_own_act_admits_the_head_that_it_met(world, cast, act, overtaken):
    world.maintainer.pushes("release", {"notes.md": "Old.\n"})
    pull = from_a_stranger(world, draft=act == "marks_ready")
    if act == "reopens":
        world.stranger.closes(pull)
    arguments = {"changes_base": (pull, "release"), "reruns": (pull.check,)}.get(act, (pull,))
    with world.webhooks_lost() as late:
        getattr(world.maintainer, act)(*arguments)
        if overtaken:
            world.stranger.pushes("topic", priced(3), fork=True)
        else:
            cast.both_approve()

    arrive(world, reversed(late))

    assert pull.check.conclusion == ("action_required" if overtaken else "success")
    assert len(cast.critic.briefs) == (0 if overtaken else 1)


def test_a_stranger_cannot_reopen_what_a_maintainer_closed_into_a_review(world, cast):
    pull = from_a_stranger(world)

    world.maintainer.closes(pull)
    world.stranger.reopens(pull)
    world.settle()

    assert (pull.check.title, cast.critic.briefs) == (WAITING, [])


def test_an_admission_covers_no_other_base_and_is_not_there_to_come_back_to(world, cast):
    world.maintainer.pushes("release", {"notes.md": "Old.\n"})
    pull = from_a_stranger(world)
    cast.both_approve()
    world.says(pull, "/gatecrew review")

    for base in ("release", "main"):
        world.stranger.changes_base(pull, base)
        world.settle()
        assert (pull.check.title, len(cast.critic.briefs)) == (WAITING, 1)


def test_a_maintainer_who_opens_a_strangers_branch_admits_only_its_head(world, cast):
    with world.webhooks_lost():
        pull = from_a_stranger(world)
        pull.author = "maintainer"
    cast.both_approve()
    world.maintainer.announce(pull, "opened")
    world.settle()
    assert pull.check.conclusion == "success"

    world.stranger.pushes("topic", priced(3), fork=True)
    world.settle()

    assert (pull.check.title, len(cast.critic.briefs)) == (WAITING, 1)


def test_a_maintainers_own_fork_needs_no_admission(world, cast):
    cast.both_approve()
    world.maintainer.pushes("topic", priced(2), fork=True)

    pull = world.maintainer.opens_pull("topic", fork=True)
    world.settle()

    assert pull.check.conclusion == "success"


def test_a_deleted_fork_is_still_a_strangers(world, cast):
    pull = from_a_stranger(world, draft=True)
    world.stranger.deletes_fork()
    world.stranger.marks_ready(pull)
    world.settle()
    assert (pull.check.title, cast.critic.briefs) == (WAITING, [])

    cast.both_approve()
    world.says(pull, "/gatecrew review")

    assert pull.check.conclusion == "success"


def test_a_push_between_turns_to_a_strangers_branch_here_is_not_read(world, cast):
    pull = from_a_stranger(world, fork=False)

    def unheard_push(request):
        with world.webhooks_lost():
            world.stranger.pushes("topic", priced(3))
        return verdict("approved")

    cast.critic.then(unheard_push)
    cast.reviewer.approves()

    world.says(pull, "/gatecrew review")

    assert (pull.check.title, len(cast.critic.briefs)) == (WAITING, 1)


def test_a_maintainers_own_branch_is_vetted_with_one_request(world, cast):
    cast.both_approve()

    world.pull_request()

    paths = [exchange.path for exchange in world.hub.exchanges]
    assert sum(path.endswith("/permission") for path in paths) == 1
    assert sum(path.endswith("/pulls/1") for path in paths) == 2  # one for each turn


def test_a_check_held_by_another_pull_request_names_it_and_says_what_to_do(world, cast):
    world.maintainer.pushes("old", {"notes.md": "Old.\n"})
    cast.both_approve()
    pull = world.pull_request()

    other = world.stranger.opens_pull("topic", base="old")
    world.settle()
    assert pull.check.title == f"Pull request #2 has this commit too. {WAITING}. Review or close #2"

    world.maintainer.closes(other)
    world.settle()
    assert pull.check.conclusion == "success"


# Advisory mode.


@pytest.mark.parametrize("base", ["main", "release"])
def test_an_open_pull_request_follows_a_change_of_mode_at_no_cost(world, cast, base):
    world.maintainer.pushes("release", {"notes.md": "Old.\n"})
    cast.critic.rejects(finding("Too cheap"))
    cast.reviewer.approves()
    pull = world.pull_request(base=base)

    for mode, conclusion in [("advisory", "neutral"), ("blocking", "failure")]:
        world.maintainer.pushes("main", {CONFIG: f'[review]\nmode = "{mode}"\n'})
        world.settle()
        assert (pull.check.conclusion, len(cast.critic.briefs)) == (conclusion, 1)


def test_a_typo_elsewhere_in_the_config_does_not_end_advisory_mode(world):
    world.maintainer.pushes("main", {CONFIG: '[review]\nmode = "advisory"\nlangauge = "pt"\n'})

    check = world.pull_request().check

    assert check.conclusion == "neutral"
    assert "langauge" in check.summary


# The Re-run button.


@pytest.mark.parametrize("suite", [False, True])
def test_a_rerun_admits_a_draft(world, cast, suite):
    pull = world.pull_request(draft=True)
    cast.both_approve()

    rerun(world, pull.check, suite=suite)

    assert pull.check.conclusion == "success"


def test_a_rerun_goes_on_after_a_fault_and_outlasts_an_outage(world, cast):
    cast.critic.approves()
    cast.reviewer.then(*[thinking_only()] * 4)
    pull = world.pull_request()
    cast.reviewer.approves()
    world.hub.fail("GET", "/pulls$", 502)

    rerun(world, pull.check)

    assert (pull.check.conclusion, len(cast.critic.briefs)) == ("success", 1)


def test_a_rerun_buys_no_second_opinion(world, cast):
    cast.critic.rejects(finding("Too cheap"))
    cast.reviewer.approves()
    pull = world.pull_request()
    first = pull.check

    rerun(world, first)

    assert pull.check is not first
    assert (pull.check.conclusion, pull.check.summary) == ("failure", first.summary)
    assert (len(cast.critic.briefs), len(pull.reviews), pull.comments) == (1, 1, [])


def test_a_rerun_reviews_a_pull_request_whose_webhook_was_lost(world, cast):
    world.maintainer.pushes("release", {"notes.md": "Old.\n"})
    world.maintainer.pushes("topic", priced(2))
    with world.webhooks_lost():
        unseen = world.maintainer.opens_pull("topic", base="release")
    cast.both_approve()
    pull = world.maintainer.opens_pull("topic")
    world.settle()
    cast.both_approve()

    rerun(world, pull.check)

    assert (pull.check.conclusion, len(pull.reviews), len(unseen.reviews)) == ("success", 1, 1)


def test_a_rerun_by_a_stranger_or_of_an_old_commit_only_repeats_the_result(world, cast):
    pull = from_a_stranger(world)
    old = pull.check
    world.stranger.reruns(old)
    world.stranger.pushes("topic", priced(3), fork=True)
    world.settle()

    rerun(world, old)

    assert [run.title for run in world.repo.checks(old.head_sha)] == [WAITING] * 3
    assert (pull.check.title, cast.critic.briefs, world.repo.awaited) == (WAITING, [], set())


@pytest.mark.parametrize("theirs", [{"app": {"id": 1}}, {"name": "CI"}])
def test_a_rerun_of_another_check_is_not_ours_to_answer(world, theirs):
    pull = world.pull_request(draft=True)
    with world.webhooks_lost() as lost:
        world.maintainer.reruns(pull.check)
    world.repo.awaited.clear()
    payload = lost[0].payload | {"check_run": lost[0].payload["check_run"] | theirs}

    world.deliver("check_run", json.dumps(payload).encode())
    world.settle()

    assert [run.conclusion for run in world.repo.check_runs] == ["action_required"]


def test_a_rerun_resets_no_fix_cycles(world, cast, sandbox):
    cast.critic.rejects(finding("Too cheap")).rejects(holds=["C1"]).rejects(holds=["C1"])
    cast.reviewer.script.always(verdict("approved"))
    pull = world.pull_request()
    cast.developer.writes(priced(3), fixes=["C1"]).writes(priced(4), fixes=["C1"])
    world.says(pull, "/gatecrew fix")
    before = (pull.head, list(pull.comments), len(cast.developer.briefs))

    rerun(world, pull.check)

    assert pull.check.title == "Needs a person: blocking findings remain"
    assert (pull.head, pull.comments, len(cast.developer.briefs)) == before


# Stacks.


@pytest.fixture
def stack(world, cast):
    """Two approved pull requests, the second upon the first."""
    cast.both_approve()
    parent = world.pull_request(branch="parent")
    cast.both_approve()
    world.maintainer.pushes("child", {"tax.py": "RATE = 1\n"}, start="parent")
    child = world.maintainer.opens_pull("child", base="parent")
    world.settle()
    return parent, child


def objects(cast, pull):
    """Gives a list that ends up with the check's status as the critic read the change."""
    seen = []

    def reply(request):
        seen.append(pull.check.status)
        return verdict("changes_requested", finding("No tax here", path="tax.py", line=None))

    cast.critic.then(reply)
    cast.reviewer.approves()
    return seen


def test_a_stacked_pull_request_is_reviewed_against_its_parent_only(world, cast, stack):
    cast.both_approve()  # of the parent
    world.maintainer.pushes("parent", {"notes.md": "More.\n"})
    world.settle()

    assert "+RATE = 1" in cast.critic.briefs[1]
    assert "+    return 2" not in cast.critic.briefs[1]
    assert (stack[1].check.conclusion, len(stack[1].reviews)) == ("success", 1)


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_when_the_parent_merges_the_old_green_does_not_stand(world, cast, stack, method):
    parent, child = stack
    meanwhile = objects(cast, child)

    world.maintainer.merges(parent, method)
    world.maintainer.deletes_branch("parent")
    world.settle()

    assert (child.base, meanwhile, child.check.conclusion) == ("main", ["in_progress"], "failure")
    assert ("+    return 2" in cast.critic.briefs[2]) == (method == "squash")


def test_what_a_force_push_takes_from_the_base_is_reviewed(world, cast, stack):
    parent, child = stack
    world.maintainer.closes(parent)
    meanwhile = objects(cast, child)

    world.maintainer.rewinds("parent", world.repo.tip("main"))
    world.settle()

    assert (meanwhile, child.check.conclusion) == (["in_progress"], "failure")
    assert "+    return 2" in cast.critic.briefs[2]


def test_when_the_base_gains_a_commit_its_undoing_is_reviewed(world, cast):
    dearer = world.maintainer.pushes("topic", priced(2))
    cast.both_approve()
    pull = world.pull_request(priced(1) | {"tax.py": "RATE = 1\n"})
    objects(cast, pull)

    world.maintainer.rewinds("main", dearer)
    world.settle()

    assert pull.check.conclusion == "failure"
    assert "-    return 2" in cast.critic.briefs[1]


# Bursts.


def test_five_quick_pushes_cost_one_review(world, cast):
    cast.both_approve()
    pull = world.pull_request()
    world.restart(quiet_seconds=4)
    cast.both_approve()

    for amount in range(3, 8):
        world.maintainer.pushes("topic", priced(amount))
        time.sleep(0.3)
    world.settle()

    assert "+    return 7" in cast.critic.briefs[1]
    assert (len(cast.critic.briefs), len(world.repo.check_runs)) == (2, 2)
    assert pull.check.conclusion == "success"


def test_neither_an_opening_nor_a_command_waits_for_quiet(world, cast):
    world.restart(quiet_seconds=600)
    cast.both_approve()
    pull = world.pull_request()
    cast.both_approve()

    world.maintainer.pushes("topic", priced(3))
    world.maintainer.comments(pull, "/gatecrew review")

    wait_until(lambda: pull.check and pull.check.conclusion == "success")


# Linked issues.


def test_a_description_links_three_issues_at_most_and_only_ones_that_exist(world, tmp_path):
    hub, repo = world.hub, world.repo
    world.pull_request(draft=True)
    for title in "ABCD":
        world.maintainer.opens_issue(title, f"About {title}.")
    app, origin = app_on(hub, tmp_path), origin_of(hub, repo)

    with closing(GitHubRepository(app, origin)) as github:
        assert github.origin == origin
        requests = len(hub.exchanges)
        assert (github.linked_issues("Nothing"), len(hub.exchanges)) == ((), requests)
        linked = github.linked_issues(f"#1, #99, {hub.url}/acme/shop/issues/3, #2, #4 and #5")

    assert linked[0] == Request(title="#3 B", body="About B.")
    assert [issue.title for issue in linked] == ["#3 B", "#2 A", "#4 C"]
