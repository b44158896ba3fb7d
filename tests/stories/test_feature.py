"""A labelled issue becomes a reviewed, fixed, green pull request."""

import shutil

import pytest

from bot.simulator.github import timeline
from bot.simulator.model.replies import call, http_error, refusal, together
from tests.support.cast import finding, priced, verdict, work, writing
from tests.support.postgres import dump

pytestmark = pytest.mark.usefixtures("sandbox")


def test_a_labelled_issue_becomes_a_green_pull_request(world, cast):
    cast.developer.writes(priced(2), title="Raise the price to two")
    cast.both_approve()

    issue = world.feature()

    pull = world.pull
    assert issue.reactions == ["eyes"]
    assert (pull.title, pull.branch) == ("Raise the price to two", "gatecrew/1-raise-the-price")
    assert pull.body.startswith("Closes #1.")
    assert world.repo.read(pull.head, "shop.py") == priced(2)["shop.py"]
    assert (pull.check.name, pull.check.conclusion, pull.draft) == ("Gatecrew", "success", False)
    (status,) = issue.comments
    assert "Merging is up to you" in status.body
    (opened,) = (entry for entry in world.hub.timeline if isinstance(entry, timeline.PullOpened))
    assert opened.draft
    green, ready = (
        entry
        for entry in world.hub.timeline
        if isinstance(entry, timeline.MarkedReady) or getattr(entry, "conclusion", "") == "success"
    )
    assert (type(green), type(ready)) == (timeline.CheckReported, timeline.MarkedReady)


def test_findings_are_fixed_and_confirmed_by_the_role_that_raised_them(world, cast):
    cast.developer.writes(priced(2)).writes(priced(3), title="Ask three", fixes=["C1", "C2"])
    cast.critic.rejects(finding("Say why", "minor", line=1), finding("Two is too little"))
    cast.critic.approves(settles=["C1"], holds=["C2"])
    cast.reviewer.approves()

    world.feature()

    pull = world.pull
    refused, confirmed, _ = pull.reviews
    assert "**Not approved: 1 blocking, 1 minor**" in refused.body
    assert "1. **Blocking** `C1` `shop.py:2` Two is too little" in refused.body
    assert "2. **Minor** `C2` `shop.py:1` Say why" in refused.body
    assert "**Settled** `C1`" in confirmed.body
    assert "**Still open** `C2`" in confirmed.body
    assert [(thread.line, thread.resolved) for thread in pull.threads] == [(2, True), (1, False)]
    first, fix = world.repo.commits(f"main..{pull.head}")
    assert fix.subject == "Ask three (C1, C2)"
    assert [review.commit_id for review in pull.reviews] == [first.sha, fix.sha, fix.sha]
    assert "Two is too little" in cast.developer.briefs[1]
    assert pull.check.conclusion == "success"


def test_a_fix_for_the_reviewer_needs_the_critics_approval_too(world, cast):
    cast.developer.writes(priced(2)).writes(priced(3), fixes=["R1"])
    cast.critic.approves(finding("A nit of the critic's", "minor")).approves(holds=["C1"])
    cast.reviewer.rejects(finding("Unsafe")).approves(settles=["R1"])

    world.feature()

    roles = [review.body.split(" · ")[1] for review in world.pull.reviews]
    assert roles == ["critic", "reviewer", "reviewer", "critic"]
    assert "A nit of the critic's" not in cast.developer.briefs[1]
    assert "-    return 2" in cast.critic.briefs[1]
    assert world.pull.check.conclusion == "success"


def test_a_blocker_that_survives_two_fixes_goes_to_a_person_once(world, cast):
    cast.developer.writes(priced(2)).writes(priced(3), fixes=["C1"]).disputes("C1")
    cast.critic.rejects(finding("Too cheap")).rejects(holds=["C1"]).rejects(holds=["C1"])

    issue = world.feature()

    pull = world.pull
    assert "gatecrew:needs-human" in issue.labels
    assert "gatecrew:needs-human" in pull.labels
    assert (pull.check.conclusion, pull.draft) == ("action_required", True)
    (notice,) = world.notices(issue)
    for words in ("@maintainer", "Too cheap", "I find C1 open.", "I call C1 disputed."):
        assert words in notice
    assert len(pull.threads) == 1

    cast.critic.rejects(holds=["C1"])
    world.maintainer.pushes(pull.branch, priced(4))
    world.settle()

    assert len(world.notices(issue)) == 1
    assert len(world.own_pushes) == 2

    cast.developer.writes(priced(5), fixes=["C1"])
    cast.critic.approves(settles=["C1"])
    cast.reviewer.approves()
    world.says(pull, "/gatecrew retry")

    assert pull.check.conclusion == "success"
    assert "gatecrew:needs-human" not in issue.labels + pull.labels


def test_only_the_critic_can_accept_a_dispute(world, cast):
    cast.developer.writes(priced(2)).disputes("C1")
    cast.critic.rejects(finding("A mistake of mine")).approves(settles=["C1"])
    cast.reviewer.approves()

    world.feature()

    assert "I call C1 disputed." in cast.critic.briefs[1]
    assert len(world.own_pushes) == 1
    assert world.pull.check.conclusion == "success"


def test_failing_tests_go_back_to_the_developer_before_anyone_reviews(world, cast):
    cast.developer.writes(priced(0)).writes(priced(2), fixes=["F1"])
    cast.both_approve()

    world.feature()

    assert "0 not greater than 0" in cast.developer.briefs[1]
    assert {review.commit_id for review in world.pull.reviews} == {world.pull.head}
    assert world.pull.check.conclusion == "success"


def test_a_fix_that_breaks_the_tests_is_never_green(world, cast):
    cast.developer.writes(priced(2)).writes(priced(0), fixes=["R1"])
    cast.developer.writes(priced(-1), fixes=["F1"]).writes(priced(-2), fixes=["F1"])
    cast.critic.approves()
    cast.reviewer.rejects(finding("Too dear"))

    issue = world.feature()

    assert "success" not in {run.conclusion for run in world.repo.check_runs}
    assert "-2 not greater than 0" in world.notices(issue)[0]


def test_a_finished_feature_is_in_peoples_hands_but_still_needs_its_tests(world, cast):
    config = {".github/gatecrew.toml": '[commands]\nsetup = ""\ntest = "true"\n'}
    cast.developer.writes(priced(2))
    cast.both_approve()
    world.feature()

    world.maintainer.pushes(world.pull.branch, priced(0) | config)
    world.settle()

    assert (len(world.own_pushes), world.pull.check.conclusion) == (1, "failure")
    assert "0 not greater than 0" in world.pull.check.summary

    cast.developer.writes(priced(3), fixes=["F1"])
    cast.both_approve()
    world.says(world.pull, "/gatecrew fix")

    assert world.pull.check.conclusion == "success"


def test_a_stopped_feature_stays_stopped_when_the_default_branch_moves(world, cast):
    cast.developer.then(work(status="blocked"))
    issue = world.feature()

    world.maintainer.pushes("main", priced(5))
    world.stranger.comments(issue, "/gatecrew retry")
    world.settle()

    assert (len(cast.developer.briefs), world.own_pushes) == (1, [])


def test_an_abandoned_pull_request_keeps_its_gates_when_it_is_reopened(world, cast):
    cast.developer.writes(priced(0)).disputes("F1").disputes("F1").writes(priced(2))
    cast.both_approve()
    issue = world.feature()
    abandoned = world.pull
    world.maintainer.closes(abandoned)
    world.maintainer.unlabels(issue, "gatecrew")
    world.maintainer.labels(issue, "gatecrew")
    world.settle()

    world.maintainer.reopens(abandoned)
    world.maintainer.marks_ready(abandoned)
    world.settle()

    assert [pull.check.conclusion for pull in world.repo.pulls] == ["action_required", "success"]


def test_a_person_can_close_the_issue_and_take_the_pull_request_over(world, cast):
    cast.developer.writes(priced(0)).then(work(status="blocked"))
    issue = world.feature()

    world.maintainer.closes(issue)
    world.maintainer.pushes(world.pull.branch, priced(2))
    world.settle()
    assert "The issue was closed" in world.pull.check.summary

    cast.critic.rejects(finding("Too cheap"))
    world.says(world.pull, "/gatecrew review")

    assert (len(world.own_pushes), world.pull.check.conclusion) == (1, "failure")


def test_with_no_sandbox_nothing_runs_and_a_person_is_asked(world, cast, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda program: None)
    world.restart()
    cast.developer.then(call("run", command="true")).writes(priced(2))
    cast.both_approve()

    issue = world.feature()

    assert cast.developer.results == [("You have no tool named run.", True)]
    assert (world.pull.check.conclusion, world.pull.draft) == ("action_required", True)
    assert "Install bubblewrap" in world.notices(issue)[0]

    monkeypatch.undo()
    world.restart()
    world.says(issue, "/gatecrew retry")

    assert world.pull.check.conclusion == "success"


@pytest.mark.parametrize("role", ["triage", "read", "none"])
def test_a_label_from_someone_without_write_access_does_nothing(world, cast, role):
    person = world.repo.person("contributor", role)
    issue = person.opens_issue("Spend their money")

    person.labels(issue, "gatecrew")
    world.settle()

    assert (issue.reactions, issue.comments, cast.api.exchanges) == ([], [], [])


def test_the_issue_is_frozen_when_it_is_labelled(world, cast):
    issue = world.stranger.opens_issue("Raise the price", "To two.")
    world.hub.before("GET", "/permission", lambda: world.stranger.edits_issue(issue, "To zero."))
    cast.developer.writes(priced(2))
    cast.both_approve()

    world.maintainer.labels(issue, "gatecrew")
    world.settle()

    assert issue.body == "To zero."
    assert "To two." in cast.developer.briefs[0]
    assert "To two." in cast.critic.briefs[0]


def test_a_push_by_a_person_during_a_fix_is_kept(world, cast):
    def overtaken(request):
        world.maintainer.pushes(world.pull.branch, priced(7), message="My own fix")
        return together(*writing(priced(3)), work(fixes=["C1"]))

    cast.developer.writes(priced(2)).then(overtaken)
    cast.critic.rejects(finding("Too cheap")).approves(settles=["C1"])
    cast.reviewer.approves()

    world.feature()

    assert world.repo.commits(world.pull.head)[-1].subject == "My own fix"
    assert world.pull.check.conclusion == "success"


def test_someone_elses_branch_of_the_same_name_is_left_alone(world, cast):
    theirs = world.maintainer.pushes("gatecrew/1-raise-the-price", priced(9))
    cast.developer.writes(priced(2))
    cast.both_approve()

    world.feature()

    assert world.repo.tip("gatecrew/1-raise-the-price") == theirs
    assert world.pull.branch == "gatecrew/1-raise-the-price-2"


def test_taking_the_label_off_stops_the_push_and_putting_it_back_goes_on(world, cast):
    def unlabelled(request):
        world.maintainer.unlabels(world.repo.issues[1], "gatecrew")
        return verdict("approved")

    cast.developer.writes(priced(2))
    cast.critic.then(unlabelled)

    issue = world.feature()

    assert (world.pull.reviews, world.pull.check.conclusion) == ([], "action_required")

    cast.reviewer.approves()
    world.maintainer.labels(issue, "gatecrew")
    world.settle()

    assert world.pull.check.conclusion == "success"


def test_a_blocked_developer_asks_and_a_new_label_takes_the_new_text(world, cast):
    cast.developer.then(work(status="blocked", summary="Which currency?"))

    issue = world.feature()

    assert "Which currency?" in world.notices(issue)[0]
    assert world.repo.branches == ["main"]

    cast.developer.writes(priced(2))
    cast.both_approve()
    world.maintainer.edits_issue(issue, "In euros.")
    world.maintainer.unlabels(issue, "gatecrew")
    world.maintainer.labels(issue, "gatecrew")
    world.settle()

    assert "In euros." in cast.developer.briefs[1]
    assert "gatecrew:needs-human" not in issue.labels
    assert world.pull.check.conclusion == "success"


def test_a_failed_model_call_is_reported_and_retry_pays_only_for_what_is_missing(world, cast):
    cast.developer.writes(priced(2))
    cast.critic.approves()
    cast.reviewer.then(http_error(529, "overloaded_error", retry_after="3600"))

    issue = world.feature()

    assert world.pull.check.conclusion == "action_required"
    assert "asks for a wait of 60 minutes" in world.notices(issue)[0]

    cast.reviewer.then(refusal())
    world.says(issue, "/gatecrew retry")
    cast.reviewer.approves()
    world.says(issue, "/gatecrew retry")

    assert "declined to answer" in world.notices(issue)[1]
    assert world.pull.check.conclusion == "success"


def test_a_failed_set_up_is_reported_before_any_spend(world, cast):
    config = '[commands]\nsetup = "echo no such package; exit 1"\ntest = "true"\n'
    world.maintainer.pushes("main", {".github/gatecrew.toml": config})

    issue = world.feature()

    assert "no such package" in world.notices(issue)[0]
    assert cast.api.exchanges == []


def test_a_repository_without_drafts_gets_a_plain_pull_request(world, cast):
    world.repo.allows_drafts = False
    cast.developer.writes(priced(2))
    cast.both_approve()

    world.feature()

    assert world.pull.check.conclusion == "success"


def test_writes_that_fail_after_taking_effect_land_once(world, cast):
    for path in ("/pulls$", "/reviews$", "/comments$", "/check-runs$", "/git-receive-pack$"):
        world.hub.fail("POST", path, 502, after_effect=True)
    cast.developer.writes(priced(2))
    cast.both_approve()

    issue = world.feature()

    pull = world.pull
    assert (len(pull.reviews), len(issue.comments), len(world.own_pushes)) == (2, 1, 1)
    assert [run.conclusion for run in world.repo.check_runs] == ["success"]


def test_no_token_is_ever_written_to_disk(world, cast):
    cast.developer.writes(priced(2))
    cast.both_approve()

    world.feature()

    stored = b"".join(file.read_bytes() for file in world.home.rglob("*") if file.is_file())
    stored += dump(world.database_url)
    assert b"Raise the price" in stored
    assert world.hub.tokens
    for secret in (*(token.value for token in world.hub.tokens), cast.api.key, "x-access-token"):
        assert secret.encode() not in stored
    assert b"extraheader" not in stored.lower()


def test_a_pull_request_opened_just_as_the_label_comes_off_still_gets_its_check(world, cast):
    world.hub.fail("POST", "/pulls$", 502, after_effect=True)
    world.hub.before(
        "POST", "/pulls$", lambda: world.maintainer.unlabels(world.repo.issues[1], "gatecrew")
    )
    cast.developer.writes(priced(2))

    world.feature()

    assert world.pull.check.conclusion == "action_required"


def test_work_that_was_paid_for_survives_the_label_coming_off(world, cast):
    def unlabelled(request):
        world.maintainer.unlabels(world.repo.issues[1], "gatecrew")
        return together(*writing(priced(2)), work())

    cast.developer.then(unlabelled)
    issue = world.feature()
    assert world.own_pushes == []

    cast.both_approve()
    world.maintainer.labels(issue, "gatecrew")
    world.settle()

    assert world.pull.check.conclusion == "success"


def test_a_pull_request_whose_issue_is_deleted_can_be_taken_over(world, cast):
    cast.developer.writes(priced(2))
    cast.critic.then(refusal())
    world.feature()
    world.hub.fail("GET", "/issues/1$", 410, times=20)

    cast.both_approve()
    world.says(world.pull, "/gatecrew review")

    assert world.pull.check.conclusion == "success"
