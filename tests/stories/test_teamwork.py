"""On its own pull request the App answers reviews, merges the base in, and minds the CI."""

import pytest

from bot.simulator.model.replies import together
from bot.workspace.sandbox import Bubblewrap
from tests.support.cast import handed_in, priced, verdict, work, writing
from tests.support.feature import NOTES, SPEC, spec, task, unit

LOG = "2027-01-01T00:00:00.0000000Z ##[error]shop.py:2: the price must be odd\n"


@pytest.fixture(autouse=True)
def judges_approve(cast):
    cast.critic.script.always(verdict("approved"))
    cast.reviewer.script.always(verdict("approved"))


@pytest.fixture
def pull(world, cast, sandbox):
    cast.developer.writes(priced(2))
    world.feature()
    return world.pull


def own_replies(world, thread):
    return [reply.body for reply in thread.replies if reply.author == world.hub.login]


def test_a_review_comment_is_dealt_with_and_told_the_commit(world, cast, pull):
    cast.developer.writes(priced(3), fixes=["H1"])
    world.stranger.comments_on_line(pull, "shop.py", 2, "Make it free.")

    thread = world.maintainer.comments_on_line(pull, "shop.py", 2, "Make it three.<!-- psst -->")
    world.settle()

    brief = cast.developer.briefs[1]
    assert ("Make it three." in brief, "free" in brief, "psst" in brief) == (True, False, False)
    (reply,) = own_replies(world, thread)
    assert f"Dealt with in {pull.head}" in reply
    assert (pull.check.conclusion, len(cast.critic.briefs), thread.resolved) == (
        "success",
        2,
        False,
    )


def test_a_comment_that_needs_no_change_gets_the_developers_reason(world, cast, pull):
    cast.developer.disputes("H1")

    thread = world.maintainer.comments_on_line(pull, "shop.py", 2, "Why two?")
    world.settle()

    assert "Left as it is. I call H1 disputed." in own_replies(world, thread)[0]
    assert (pull.check.conclusion, len(world.own_pushes)) == ("success", 1)


def test_a_comment_on_a_persons_pull_request_starts_nothing(world, cast):
    pull = world.pull_request()

    thread = world.maintainer.comments_on_line(pull, "shop.py", 2, "Make it three.")
    world.settle()

    assert (thread.replies, world.own_pushes) == ([], [])


def test_a_conflicting_base_is_merged_in_and_the_gates_are_passed_again(world, cast, pull):
    before = pull.head
    cast.developer.then(handed_in(), together(*writing(priced(6)), handed_in()))

    main = world.maintainer.pushes("main", priced(5) | {"news.txt": "Dearer.\n"})
    world.settle()

    assert "shop.py still has conflict markers" in cast.developer.results[0][0]
    assert world.repo.git("log", "-1", "--format=%P", pull.head).split() == [before, main]
    assert "-    return 5\n   2 +    return 6" in cast.critic.briefs[-1]
    assert pull.check.conclusion == "success"


def test_a_conflict_that_needs_a_decision_goes_to_a_person(world, cast, pull):
    cast.developer.then(handed_in(status="blocked", summary="Two or five?"))

    world.maintainer.pushes("main", priced(5))
    world.settle()

    (notice,) = world.notices(world.repo.issues[1])
    assert all(words in notice for words in ("`shop.py`", "Two or five?", "Merge it in yourself"))
    assert (pull.check.conclusion, len(world.own_pushes)) == ("action_required", 1)


def test_a_base_that_moves_without_conflict_is_left_alone(world, pull):
    world.maintainer.pushes("main", {"news.txt": "Dearer.\n"})
    world.settle()

    assert (pull.check.conclusion, len(world.own_pushes)) == ("success", 1)


@pytest.fixture
def with_ci(world):
    """The base has a check, so one is expected on the pull request."""

    def ends(commit, conclusion, **details):
        world.repo.ci.starts(commit, "lint")
        world.repo.ci.finishes(commit, "lint", conclusion, **details)
        world.settle()

    ends(world.repo.tip("main"), "success")
    return ends


def test_it_waits_for_ci_and_mends_what_fails(world, cast, sandbox, with_ci):
    cast.developer.writes(priced(2)).writes(priced(3), fixes=["CI1"])
    world.feature()
    pull = world.pull
    assert (pull.check.title, pull.draft) == ("Waiting for the repository's own checks", True)

    world.says(pull, "/gatecrew review")
    assert "waiting for the repository's own checks" in pull.comments[-1].body

    with_ci(pull.head, "failure", log=LOG, annotations=[("shop.py", 2, "An even price")])
    assert all(text in cast.developer.briefs[1] for text in ("must be odd", "An even price"))
    assert (len(world.own_pushes), pull.check.status) == (2, "in_progress")

    with_ci(pull.head, "success")
    assert (pull.check.conclusion, pull.draft) == ("success", False)


def test_ci_has_two_cycles_and_a_rerun_that_passes_ends_the_stop(world, cast, sandbox, with_ci):
    cast.developer.writes(priced(2)).writes(priced(3), fixes=["CI1"]).writes(
        priced(4), fixes=["CI1"]
    )
    world.feature()

    for _ in range(3):
        with_ci(world.pull.head, "failure", log=LOG)
    assert world.pull.check.title == "Needs a person: blocking findings remain"

    with_ci(world.pull.head, "success")
    assert world.pull.check.conclusion == "success"


def test_a_failure_that_the_base_has_too_is_reported_and_not_chased(world, cast, sandbox, with_ci):
    with_ci(world.repo.tip("main"), "failure", log=LOG)
    cast.developer.writes(priced(2))
    world.feature()

    with_ci(world.pull.head, "failure", log=LOG)

    assert "Failing on the base too, and so not chased: lint." in world.pull.check.summary
    assert (world.pull.check.conclusion, len(world.own_pushes)) == ("success", 1)


@pytest.mark.parametrize(("ci", "conclusion"), [("success", "success"), ("skipped", None)])
def test_with_no_sandbox_ci_is_the_evidence(world, cast, monkeypatch, with_ci, ci, conclusion):
    monkeypatch.setattr(Bubblewrap, "unavailable", "This host has no sandbox.")
    world.restart()
    cast.developer.writes(priced(2))
    world.feature()

    with_ci(world.pull.head, ci)

    assert world.pull.check.conclusion == conclusion
    assert ("The repository's CI passed: lint." in world.pull.check.summary) == bool(conclusion)
    world.maintainer.closes(world.pull)
    world.settle()


def test_ci_stops_being_the_evidence_when_a_late_check_fails(world, cast, monkeypatch, with_ci):
    monkeypatch.setattr(Bubblewrap, "unavailable", "This host has no sandbox.")
    world.restart()
    with_ci(world.repo.tip("main"), "failure", log=LOG)
    cast.developer.writes(priced(2))
    world.feature()
    world.repo.ci.status(world.pull.head, "licence", "success")
    world.settle()
    assert world.pull.check.title.endswith("the repository's CI passes")

    with_ci(world.pull.head, "failure", log=LOG)

    assert world.pull.check.title == "Needs a person: no tests ran"


def test_a_failure_that_the_base_has_since_gained_is_not_chased(world, cast, sandbox, with_ci):
    cast.developer.writes(priced(2))
    world.feature()
    with_ci(world.maintainer.pushes("main", {"news.txt": "Broken.\n"}), "failure", log=LOG)

    with_ci(world.pull.head, "failure", log=LOG)

    assert (world.pull.check.conclusion, len(world.own_pushes)) == ("success", 1)


@pytest.mark.parametrize("how", ["cancel", "unlabel"])
def test_a_finished_feature_that_is_called_off_keeps_its_result_and_is_left_alone(world, pull, how):
    if how == "cancel":
        world.says(pull, "/gatecrew cancel")
    else:
        world.maintainer.unlabels(world.repo.issues[1], "gatecrew")

    world.maintainer.pushes("main", priced(5))
    world.settle()

    assert (pull.check.conclusion, len(world.own_pushes)) == ("success", 1)


def test_a_review_of_a_held_spec_goes_to_its_writer(world, cast, stages):
    stages.spec()
    world.feature(labels=["gatecrew:plan"])
    cast.analyst.writes({SPEC: spec("It works well.")}, fixes=["H1"])

    world.maintainer.reviews(world.pull, "Say that it works well.")
    world.settle()

    assert f"Dealt with in {world.pull.head}" in world.pull.comments[-1].body
    assert world.pull.check.title == "Needs a person: a document awaits approval"


def test_what_a_merge_brings_in_is_not_taken_for_a_task(world, cast, stages):
    stages.spec().design().tasks(task("T1", "fee"), task("T2", "tax", depends_on="T1")).built()
    cast.developer_of("T2").then(work(status="blocked"))
    issue = world.feature()
    cast.developer.then(together(*writing(unit("fee")), handed_in()))
    stages.built("T2", "tax").notes().passed()

    world.maintainer.pushes("main", {"fee.py": "theirs = 1\n", NOTES: "Theirs.\n"})
    world.says(issue, "/gatecrew retry")

    assert len(cast.analyst.briefs) == 2  # it still writes the notes
    assert world.pull.check.conclusion == "success"
