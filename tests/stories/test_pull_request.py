"""A person's pull request gets the critic, the reviewer and the check."""

import threading

import pytest

from bot.simulator.model.replies import call, costing, thinking_only
from tests.support.cast import finding, priced, verdict


def test_both_roles_read_it_side_by_side_and_post_one_review(world, cast):
    meeting = threading.Barrier(2, timeout=30)

    def after_meeting(reply):
        return lambda request: (meeting.wait(), reply)[1]

    cast.critic.then(after_meeting(verdict("changes_requested", finding("Not what was asked"))))
    cast.reviewer.then(after_meeting(verdict("approved", finding("A vague name", "minor", line=1))))

    pull = world.pull_request(title="Charge two", body="Costs went up.")

    (review,) = pull.reviews
    assert [(comment.path, comment.line) for comment in review.comments] == [
        ("shop.py", 2),
        ("shop.py", 1),
    ]
    assert (review.event, review.commit_id) == ("COMMENT", pull.head)
    assert "`/gatecrew fix`" in review.body
    assert pull.check.conclusion == "failure"
    assert "Costs went up." in cast.critic.briefs[0]
    assert world.own_pushes == []


def test_approvals_are_enough_even_if_its_tests_would_fail(world, cast):
    cast.both_approve()

    assert world.pull_request(priced(0)).check.conclusion == "success"


def test_an_approval_does_not_carry_over_to_a_new_commit(world, cast):
    cast.both_approve()
    pull = world.pull_request()
    cast.critic.approves()
    cast.reviewer.rejects(finding("A leak", path="extra.py", line=1, quote="leak()"))

    world.maintainer.pushes("topic", {"extra.py": "leak()\n"})
    world.settle()

    assert pull.check.conclusion == "failure"
    assert "+leak()" in cast.reviewer.briefs[1]
    assert "+    return 2" not in cast.reviewer.briefs[1]


def test_the_authors_own_fix_is_confirmed_and_its_thread_is_resolved(world, cast):
    cast.critic.rejects(finding("Too cheap")).approves(settles=["C1"])
    cast.reviewer.approves().approves()
    pull = world.pull_request()

    world.maintainer.pushes("topic", priced(3))
    world.settle()

    assert [thread.resolved for thread in pull.threads] == [True]
    assert pull.check.conclusion == "success"


def test_resolving_a_thread_by_hand_closes_no_finding(world, cast):
    cast.critic.rejects(finding("Too cheap"))
    cast.reviewer.approves()
    pull = world.pull_request()

    world.maintainer.resolves(pull.threads[0])
    world.says(pull, "/gatecrew review")

    assert pull.check.conclusion == "failure"
    assert "has been judged" in world.notices(pull)[0]


def test_a_review_that_is_overtaken_by_a_push_posts_nothing(world, cast):
    def overtaken(request):
        world.maintainer.pushes("topic", priced(3))
        return verdict("approved")

    cast.critic.then(overtaken).rejects(finding("Three is wrong"))
    cast.reviewer.approves().approves()

    pull = world.pull_request()

    assert [review.commit_id for review in pull.reviews] == [pull.head]
    assert [run.conclusion for run in world.repo.check_runs] == ["cancelled", "failure"]


def test_a_draft_waits_until_it_is_ready(world, cast):
    pull = world.pull_request(draft=True)
    assert (pull.check.conclusion, pull.comments, pull.labels) == ("action_required", [], [])

    cast.both_approve()
    world.maintainer.marks_ready(pull)
    world.settle()

    assert pull.check.conclusion == "success"


def test_closing_ends_the_review_and_reopening_takes_it_up(world, cast):
    def closed(request):
        world.maintainer.closes(world.pull)
        return verdict("approved")

    cast.critic.then(closed)
    cast.reviewer.approves()
    pull = world.pull_request()
    assert (pull.reviews, pull.check.conclusion) == ([], "cancelled")

    world.maintainer.reopens(pull)
    world.settle()

    assert (len(pull.reviews), pull.check.conclusion) == (1, "success")


def test_a_strangers_fork_waits_for_a_maintainer_at_every_push(world, cast):
    world.stranger.pushes("topic", priced(2), fork=True)
    pull = world.stranger.opens_pull("topic", fork=True)
    command = world.stranger.comments(pull, "/gatecrew review")
    world.settle()
    assert (pull.check.conclusion, command.reactions) == ("action_required", [])

    cast.both_approve()
    command = world.says(pull, "/gatecrew review")
    assert (pull.check.conclusion, command.reactions) == ("success", ["eyes"])

    world.stranger.pushes("topic", priced(3), fork=True)
    world.settle()
    assert pull.check.conclusion == "action_required"


def test_a_commit_is_green_only_if_every_pull_request_with_it_is(world, cast):
    world.maintainer.pushes("release", {"notes.md": "Old.\n"})
    cast.both_approve()
    first = world.pull_request()
    cast.critic.rejects(finding("Not for the release"))
    cast.reviewer.approves()

    second = world.maintainer.opens_pull("topic", base="release")
    world.settle()
    assert first.check.conclusion == "failure"

    world.maintainer.closes(second)
    world.settle()
    assert first.check.conclusion == "success"


def test_a_pull_request_whose_webhook_was_lost_holds_the_commit_back(world, cast):
    world.maintainer.pushes("release", {"notes.md": "Old.\n"})
    world.maintainer.pushes("topic", priced(2))
    url, world.hub.webhook_url = world.hub.webhook_url, None
    unseen = world.maintainer.opens_pull("topic", base="release")
    world.hub.webhook_url = url
    cast.both_approve()

    pull = world.maintainer.opens_pull("topic")
    world.settle()

    assert pull.check.conclusion == "action_required"
    assert f"#{unseen.number}" in pull.check.title


def test_a_new_base_is_a_new_review(world, cast):
    world.maintainer.pushes("release", {"notes.md": "Old.\n"})
    cast.both_approve()
    pull = world.pull_request()
    cast.critic.rejects(finding("Not for the release"))
    cast.reviewer.approves()

    world.maintainer.changes_base(pull, "release")
    world.settle()

    assert pull.check.conclusion == "failure"


def test_a_finding_outside_the_diff_is_spelt_out_in_the_body(world, cast):
    cast.critic.rejects(
        finding("Untested", path="test_shop.py", line=7, quote="def test_price"),
        finding("Too cheap"),
    )
    cast.reviewer.approves()

    (review,) = world.pull_request().reviews

    assert [comment.path for comment in review.comments] == ["shop.py"]
    assert "So: Untested" in review.body


def test_findings_survive_githubs_refusal_of_their_lines(world, cast):
    world.hub.fail("POST", "/reviews$", 422)
    cast.critic.rejects(finding("Too cheap"))
    cast.reviewer.approves()

    (review,) = world.pull_request().reviews

    assert review.comments == []
    assert "So: Too cheap" in review.body


def test_odd_names_and_deleted_files_get_their_comments(world, cast):
    odd = 'ação/"quoted" name.py'
    cast.critic.rejects(
        finding("Odd", path=odd, line=1, quote="x"),
        finding("Gone", path="test_shop.py", line=1, quote="import unittest"),
    )
    cast.reviewer.approves()

    pull = world.pull_request({odd: "x = 1\r\n", "test_shop.py": None}, branch="feat/ação#1(x)")

    places = [(comment.path, comment.side) for comment in pull.reviews[0].comments]
    assert places == [(odd, "RIGHT"), ("test_shop.py", "LEFT")]


def test_one_roles_silence_is_not_green_and_the_others_findings_still_go_up(world, cast):
    cast.critic.approves(finding("A nit", "minor"))
    cast.reviewer.then(*[thinking_only()] * 4)

    pull = world.pull_request()

    assert "**Incomplete: 1 minor**" in pull.reviews[0].body
    assert pull.check.conclusion == "action_required"
    assert "The reviewer did not finish" in world.notices(pull)[0]


def test_a_role_that_could_not_judge_it_all_says_so_and_nothing_is_green(world, cast):
    cast.critic.then(verdict("incomplete", finding("Too cheap")))
    cast.reviewer.approves()

    pull = world.pull_request()

    assert (len(pull.threads), pull.check.conclusion) == (1, "action_required")
    assert "The critic could not judge" in world.notices(pull)[0]


def test_a_review_that_cannot_be_posted_is_not_green_and_is_not_paid_for_twice(world, cast):
    world.hub.fail("POST", "/reviews$", 403)
    cast.both_approve()

    pull = world.pull_request()

    assert pull.check.conclusion == "action_required"
    assert "Check the App's permissions" in pull.check.summary

    world.hub.expire_tokens()
    world.says(pull, "/gatecrew retry")

    assert (len(pull.reviews), pull.check.conclusion) == (1, "success")


def test_a_bad_config_is_named_on_the_pull_request(world):
    world.maintainer.pushes("main", {".github/gatecrew.toml": '[models]\ncritc = "x"\n'})

    pull = world.pull_request()

    assert pull.check.conclusion == "action_required"
    assert "models.critc" in world.notices(pull)[0]


@pytest.mark.parametrize("cap", ["review_budget", "daily_budget"])
def test_a_cap_stops_the_next_call_until_it_is_raised(world, cast, cap):
    world.restart(**{cap: 2})
    cast.critic.then(costing(call("list_files"), output_tokens=80_000))
    cast.reviewer.script.always(verdict("approved"))

    pull = world.pull_request()

    assert pull.check.conclusion == "action_required"
    assert f"GATECREW_{cap.upper()}" in world.notices(pull)[0]

    world.restart(**{cap: 10})
    cast.critic.approves()
    world.says(pull, "/gatecrew retry")

    assert pull.check.conclusion == "success"


def test_a_finding_that_people_may_have_seen_outlives_the_commit(world, cast):
    world.hub.fail("POST", "/reviews$", 502, after_effect=True)
    world.hub.before("POST", "/reviews$", lambda: world.maintainer.pushes("topic", {"b.py": "b\n"}))
    cast.critic.rejects(finding("Too cheap")).rejects(holds=["C1"])
    cast.reviewer.approves().approves()

    pull = world.pull_request()

    assert (len(pull.threads), pull.check.conclusion) == (1, "failure")


def test_a_check_whose_write_seemed_to_fail_is_not_left_pending(world, cast):
    world.hub.fail("POST", "/check-runs$", 502, after_effect=True)
    world.hub.before("POST", "/check-runs$", lambda: world.maintainer.pushes("topic", priced(3)))
    cast.both_approve()

    world.pull_request()

    assert [run.conclusion for run in world.repo.check_runs] == ["cancelled", "success"]


def test_a_thread_that_cannot_be_resolved_holds_nothing_up(world, cast):
    cast.critic.rejects(finding("Too cheap")).approves(settles=["C1"])
    cast.reviewer.approves().approves()
    pull = world.pull_request()

    world.hub.fail("POST", "/graphql$", 403, times=5)
    world.maintainer.pushes("topic", priced(3))
    world.settle()

    assert (pull.threads[0].resolved, pull.check.conclusion) == (False, "success")
