"""GitHub fails, limits, loses or moves things in the middle of a run."""

from datetime import timedelta

import pytest
from dbos import DBOS

from bot.core import pacing
from bot.core.pacing import Limit
from bot.github import app
from bot.server import missed, queues
from bot.simulator.github import Limits
from bot.simulator.model.replies import call
from tests.support.cast import FILES, finding, priced, verdict
from tests.support.world import wait_until


@pytest.fixture
def refused(world, cast):
    """A pull request whose next step, on `fix`, is a push that settles its finding."""
    cast.critic.rejects(finding("Too cheap")).approves(settles=["C1"])
    cast.reviewer.approves().approves()
    cast.developer.writes(priced(3), fixes=["C1"])
    return world.pull_request()


def assert_reviewed_once(pull):
    assert (len(pull.reviews), pull.check.conclusion, pull.comments) == (1, "success", [])


def test_every_write_of_a_feature_fails_before_and_after_it_takes_effect(
    world, cast, sandbox, monkeypatch
):
    monkeypatch.setattr(queues, "BACKOFF", (0.05,) * 40)
    posts = ("pulls", "reviews", "comments", "check-runs", "reactions", "git-receive-pack")
    edits = (r"check-runs/\d+", r"issues/comments/\d+")
    for method, paths in (("POST", (*posts, "graphql")), ("PATCH", edits)):
        for path in paths:
            world.hub.fail(method, f"/{path}$", 502)
            world.hub.fail(method, f"/{path}$", 502, after_effect=True)
    cast.developer.writes(priced(2))
    cast.both_approve()

    issue = world.feature()

    pull = world.pull
    assert (len(pull.reviews), len(issue.comments), len(world.own_pushes)) == (2, 1, 1)
    assert (issue.reactions, pull.draft) == (["eyes"], False)
    assert [run.conclusion for run in world.repo.check_runs] == ["success"]


def test_a_reply_in_a_thread_and_a_label_land_once_through_failures(world, cast):
    for path in ("/replies$", "/labels$"):
        world.hub.fail("POST", path, 502)
        world.hub.fail("POST", path, 502, after_effect=True)
    world.hub.fail("POST", "/reviews$", 403)
    cast.both_approve()
    pull = world.pull_request()

    thread = world.maintainer.comments_on_line(pull, "shop.py", 2, "/gatecrew help")
    world.settle()

    assert (pull.labels, len(thread.replies)) == (["gatecrew:needs-human"], 1)
    assert len(world.notices(pull)) == 1


@pytest.mark.parametrize(("status", "primary"), [(403, True), (429, False)])
def test_a_rate_limit_is_waited_out_and_the_review_is_paid_for_once(world, cast, status, primary):
    world.hub.before("POST", "/reviews$", lambda: world.hub.rate_limit(1, status, primary))
    cast.both_approve()

    assert_reviewed_once(world.pull_request())
    assert world.hub.meter.refused == 1


def test_a_burst_of_commands_is_answered_without_meeting_a_limit(world, monkeypatch):
    world.hub.enforce_limits(Limits(content_a_minute=8, minute=1))
    monkeypatch.setattr(pacing, "LIMITS", [Limit(4, 1.5, {"create": 1})])
    issue = world.maintainer.opens_issue("A question")

    commands = [world.maintainer.comments(issue, "/gatecrew help") for _ in range(5)]
    world.settle()

    assert [command.reactions for command in commands] == [["eyes"]] * 5
    assert (len(issue.comments), world.hub.meter.refused) == (10, 0)


def test_a_token_that_expires_just_before_a_push_is_renewed(world, refused, sandbox):
    world.hub.before("POST", "/git-receive-pack$", world.hub.expire_tokens)

    world.says(refused, "/gatecrew fix")

    assert (len(world.own_pushes), refused.check.conclusion) == (1, "success")


def test_a_rejected_push_is_reported_and_its_commit_is_kept_for_retry(world, cast, sandbox):
    world.hub.fail("POST", "/git-receive-pack$", 403)
    cast.developer.writes(priced(2))
    cast.both_approve()

    issue = world.feature()
    assert "git push was refused" in world.notices(issue)[0]
    world.says(issue, "/gatecrew retry")

    assert (len(world.own_pushes), world.pull.check.conclusion) == (1, "success")


def test_events_in_reverse_order_bring_one_review_of_the_real_head(world, cast):
    with world.webhooks_lost() as late:
        pull = world.pull_request()
        world.maintainer.closes(pull)
        world.maintainer.reopens(pull)
        world.maintainer.pushes("topic", priced(3))
    cast.both_approve()

    for delivery in reversed(late):
        world.hub.redeliver(delivery)
        world.settle()

    assert_reviewed_once(pull)


@pytest.mark.parametrize(
    ("request_", "name", "is_name_reused"),
    [(("POST", "/reviews$"), "acme/store", False), (("GET", "/pulls/1$"), "other/shop", True)],
)
def test_a_run_follows_its_repository_to_a_new_name(world, cast, request_, name, is_name_reused):
    def rename():
        world.repo.rename(name)
        if is_name_reused:
            world.hub.create_repository("acme/shop", FILES)

    world.hub.before(*request_, rename)
    cast.both_approve()

    assert_reviewed_once(world.pull_request())


def test_a_push_follows_its_repository_when_another_has_taken_the_name(world, refused, sandbox):
    def rename():
        world.repo.rename("acme/store")
        others.append(world.hub.create_repository("acme/shop", FILES))

    others = []
    world.hub.before("POST", "/git-receive-pack$", rename)

    world.says(refused, "/gatecrew fix")

    assert (len(world.own_pushes), refused.check.conclusion) == (1, "success")
    assert others[0].branches == ["main"]


@pytest.mark.parametrize("loss", ["uninstall", "suspend"])
def test_losing_the_repository_ends_the_work_until_the_app_is_back(world, cast, loss):
    world.hub.before("POST", "/reviews$", getattr(world.hub, loss))
    cast.both_approve()

    pull = world.pull_request()  # which ends only once no job is left
    assert pull.reviews == []
    world.hub.reinstall()
    world.says(pull, "/gatecrew retry")

    assert (len(pull.reviews), pull.check.conclusion) == (1, "success")
    assert world.notices(pull) == []


def test_a_check_that_a_suspension_left_pending_is_concluded_once_it_is_lifted(world, cast):
    world.hub.before("POST", "/reviews$", world.hub.suspend)
    cast.both_approve()
    pull = world.pull_request()
    world.hub.reinstall()

    for alarm in DBOS.list_workflows(status="DELAYED"):
        DBOS.set_workflow_delay(alarm.workflow_id, delay_seconds=0)

    wait_until(lambda: pull.check.conclusion == "action_required")
    world.settle()
    assert "lost its access" in world.notices(pull)[0]


def test_agents_at_work_stop_spending_once_the_app_is_uninstalled(world, cast, monkeypatch):
    def uninstall(_request):
        monkeypatch.setattr(app, "RECHECK_AFTER", timedelta())
        world.hub.uninstall()
        return call("list_files")

    cast.critic.then(uninstall)
    cast.reviewer.script.always(verdict("approved"))

    pull = world.pull_request()
    assert len(cast.critic.script.requests) == 1
    monkeypatch.undo()
    cast.critic.approves()
    world.hub.reinstall()
    world.says(pull, "/gatecrew retry")

    assert pull.check.conclusion == "success"


def test_deliveries_missed_while_the_server_was_down_are_run_once(world, cast, monkeypatch):
    world.stop()
    issue = world.maintainer.opens_issue("A question")
    world.maintainer.comments(issue, "/gatecrew help")
    for number in range(101):
        world.maintainer.labels(issue, f"label {number}")
    world.maintainer.pushes("topic", priced(2))
    pull = world.maintainer.opens_pull("topic")
    world.hub.flush()
    lost = [delivery.guid for delivery in world.hub.deliveries]
    cast.both_approve()
    recover, started = missed.recover, []
    monkeypatch.setattr(missed, "recover", started.append)
    world.restart()
    wait_until(lambda: started)

    for _ in range(2):
        recover(started[0])
        world.settle()

    assert [delivery.guid for delivery in world.hub.deliveries if delivery.is_repeat] == lost
    assert len(issue.comments) == 2
    assert_reviewed_once(pull)
