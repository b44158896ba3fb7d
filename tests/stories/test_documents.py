"""The spec, the design and the notes, and how people steer them."""

from datetime import timedelta

from bot.simulator.github import records
from bot.simulator.model.replies import refusal, together
from tests.support.cast import finding, handed_in, priced, verdict, writing
from tests.support.feature import (
    DESIGN,
    NOTES,
    ONE_REQUIREMENT,
    QUALITY,
    SPEC,
    TASKS,
    configured,
    spec,
    task,
)

VAGUE = spec("The fee is low when possible.")


def subjects_reviewed(pull):
    return [" ".join(review.body.split(" · ")[1:3]) for review in pull.reviews]


def test_a_feature_passes_every_gate_and_leaves_its_documents(world, cast, stages):
    earlier = {
        ".specs/features/9-tax/spec.md": "# Tax\n",
        "AGENTS.md": "Be plain.\n",
        NOTES: "Old.",
    }
    world.maintainer.pushes("main", earlier)
    stages.spec().design().after_the_design()

    issue = world.feature()

    pull = world.pull
    assert (pull.title, pull.draft, pull.check.conclusion) == ("Raise the price", False, "success")
    assert subjects_reviewed(pull) == [
        "critic the spec",
        "critic the design",
        *(f"{role} task T1" for role in ("critic", "reviewer", "QA")),
        "critic the project notes",
        *(f"{role} the whole change" for role in ("critic", "reviewer", "QA")),
    ]
    for path in earlier:
        assert f"- {path}\n" in cast.analyst.briefs[0]
    assert "Be plain." in cast.analyst.briefs[0]
    assert "# Tax" not in cast.analyst.briefs[0]
    commits = world.repo.commits(f"main..{pull.head}")
    (built,) = (commit for commit in commits if commit.subject == "Add fee (T1)")
    row = (
        f"| **REQ-1** The fee is one. | T1 | {built.sha[:7]} | `tests/test_fee.py::Case::test_it` |"
    )
    for page in (world.repo.read(pull.head, QUALITY), pull.body, pull.check.summary):
        assert f"Quality Score: 100 of 100, green** · at `{commits[-2].sha[:7]}`" in page
        assert row in page
        for phase in ("size", "spec", "design", "tasks", "T1", "notes", "change"):
            assert f"| {phase} | $0." in page
    green = [run.head_sha for run in world.repo.check_runs if run.conclusion == "success"]
    assert green == [pull.head]
    (status,) = issue.comments
    assert "**Full flow.** It has several parts." in status.body


def test_an_ambiguous_spec_comes_back_on_its_line_and_a_deadlock_goes_to_a_person(
    world, cast, stages
):
    cast.sizer.says("full")
    cast.analyst.writes({SPEC: VAGUE}).disputes("C1").disputes("C1")
    cast.critic.rejects(finding("When is it possible?", path=SPEC, line=5))
    cast.critic.rejects(holds=["C1"]).rejects(holds=["C1"])

    issue = world.feature()

    (thread,) = world.pull.threads
    assert (thread.path, thread.line, world.pull.draft) == (SPEC, 5, True)
    for words in ("on the spec after 2 fix cycles", "**The analyst:**", "I call C1 disputed."):
        assert words in world.notices(issue)[0]
    assert cast.architect.briefs == []

    cast.analyst.writes({SPEC: ONE_REQUIREMENT}, fixes=["C1"])
    cast.critic.approves(settles=["C1"])
    stages.design().after_the_design()
    world.says(issue, "/gatecrew retry")

    assert (thread.resolved, world.pull.check.conclusion) == (True, "success")


def test_a_writer_keeps_to_its_own_document_and_its_form(world, cast, stages):
    cast.sizer.says("full")
    cast.analyst.writes({SPEC: "# Prices\n\nMake them good.\n"})
    cast.analyst.writes({SPEC: ONE_REQUIREMENT, **priced(5)})
    cast.analyst.then(together(*writing(priced(1)), handed_in()))
    cast.critic.approves()
    cast.architect.writes({DESIGN: "# Design\n", SPEC: VAGUE}).then(refusal())

    world.feature()

    malformed, trespass = (text for text, failed in cast.analyst.results if failed)
    assert "It has no requirement" in malformed
    assert "no heading `Out of scope`" in malformed
    assert "You may not change shop.py" in trespass
    assert f"You may not change {SPEC}" in cast.architect.results[-1][0]
    assert world.repo.read(world.pull.head, SPEC) == ONE_REQUIREMENT


def test_a_refused_design_goes_back_to_the_architect(world, cast, stages):
    stages.spec()
    cast.architect.writes({DESIGN: "# Design\n"})
    cast.architect.writes({DESIGN: "# Design\n\nA module.\n"}, fixes=["C1"])
    cast.critic.rejects(finding("REQ-1 is not met", path=DESIGN, line=1)).approves(settles=["C1"])
    stages.after_the_design()

    world.feature()

    assert SPEC in cast.critic.briefs[1]
    assert world.pull.check.conclusion == "success"


def test_the_plan_label_holds_twice_and_only_a_writer_releases_it(world, cast, stages):
    stages.spec()

    issue = world.feature(labels=["gatecrew:plan"])
    world.stranger.comments(issue, "/gatecrew approve")
    world.settle()

    assert (world.pull.check.conclusion, cast.architect.briefs) == ("action_required", [])
    assert "The critic approves the spec" in world.notices(issue)[0]

    stages.design()
    world.says(world.pull, "/gatecrew approve")
    assert "The critic approves the design" in world.notices(issue)[1]

    stages.after_the_design()
    world.says(issue, "/gatecrew approve")

    assert world.pull.check.conclusion == "success"
    assert world.pull.check.summary.count("Approved by maintainer.") == 2


def test_the_config_can_hold_and_a_person_can_send_the_document_back(world, cast, stages):
    world.maintainer.pushes("main", configured('[flow]\nhold_after = ["spec"]\n'))
    stages.spec()
    issue = world.feature()

    cast.analyst.writes({SPEC: spec("The fee is one euro.")}, fixes=["H1"])
    cast.critic.approves()
    world.says(issue, "/gatecrew retry Name the currency.")

    assert "Name the currency." in cast.analyst.briefs[1]
    assert (len(world.notices(issue)), cast.architect.briefs) == (2, [])

    stages.design().after_the_design()
    world.says(issue, "/gatecrew approve")

    assert world.pull.check.conclusion == "success"


def test_an_approval_is_of_one_version(world, cast, stages):
    stages.spec().design()
    issue = world.feature(labels=["gatecrew:plan"])
    world.says(issue, "/gatecrew approve")

    cast.critic.approves()
    world.maintainer.pushes(world.pull.branch, {SPEC: spec("The fee is two.")})
    world.maintainer.comments(issue, "/gatecrew approve")
    world.settle()

    assert "A maintainer has edited this document" in cast.critic.briefs[-1]
    assert "Approved by maintainer" not in world.pull.check.summary.split("| Design")[0]
    assert "The critic approves the spec" in world.notices(issue)[-1]
    assert len(cast.architect.briefs) == 1


def test_an_approval_that_was_written_before_the_question_is_not_taken(
    world, cast, stages, monkeypatch
):
    stages.spec()
    issue = world.feature(labels=["gatecrew:plan"])
    written = records.Comment.__init__

    def a_minute_ago(comment, **fields):
        written(comment, **fields, created_at=records.now() - timedelta(minutes=1))

    monkeypatch.setattr(records.Comment, "__init__", a_minute_ago)
    world.says(issue, "/gatecrew approve")

    assert (world.pull.check.conclusion, cast.architect.briefs) == ("action_required", [])


def test_editing_the_spec_reopens_every_gate_after_it(world, cast, stages):
    stages.spec().design().after_the_design()
    world.feature()
    pull, pushes = world.pull, len(world.own_pushes)

    cast.critic.approves().approves()
    world.maintainer.pushes(pull.branch, {SPEC: spec("The fee is one.", "The tip is one.")})
    world.settle()

    assert subjects_reviewed(pull)[-2:] == ["critic the spec", "critic the design"]
    assert (pull.check.conclusion, len(world.own_pushes)) == ("failure", pushes)
    assert "REQ-2 has no task." in pull.check.summary
    assert "This commit has no Quality Score yet." in pull.body

    cast.architect.writes({TASKS: task("T1", "fee") + task("T2", "tip", "REQ-2")}, fixes=["P1"])
    stages.passed().built("T2", "tip", "REQ-2")
    cast.critic.approves()
    stages.passed({"REQ-1": "fee", "REQ-2": "tip"})
    world.says(pull, "/gatecrew fix")

    assert pull.check.conclusion == "success"
    assert "2 of 2 proved" in world.repo.read(pull.head, QUALITY)


def test_a_spec_that_a_person_broke_is_theirs_to_mend(world, cast, stages):
    stages.spec()
    issue = world.feature(labels=["gatecrew:plan"])

    world.maintainer.pushes(world.pull.branch, {SPEC: None})
    world.settle()
    assert "It is missing or empty." in world.notices(issue)[-1]

    cast.critic.approves()
    world.maintainer.pushes(world.pull.branch, {SPEC: spec("The fee is two.")})
    world.settle()

    assert "The critic approves the spec" in world.notices(issue)[-1]


def test_editing_the_issue_is_pointed_out_and_changes_nothing(world, cast, stages):
    stages.spec()
    issue = world.feature(labels=["gatecrew:plan"])

    world.stranger.edits_issue(issue, "Make everything free.")
    world.settle()
    assert "The issue has been edited since it was labelled" in issue.comments[0].body

    stages.design()
    world.says(issue, "/gatecrew approve")

    assert "free" not in cast.architect.briefs[0]


def test_the_critic_checks_the_analysts_notes(world, cast, stages):
    stages.spec().design().tasks().built()
    cast.analyst.writes({NOTES: "It is free.\n"}).writes({NOTES: "It has a fee.\n"}, fixes=["C1"])
    cast.critic.rejects(finding("Untrue", path=NOTES, line=1)).approves(settles=["C1"])
    stages.passed()

    world.feature()

    assert world.repo.read(world.pull.head, NOTES) == "It has a fee.\n"
    assert world.pull.check.conclusion == "success"


def test_only_the_harnesss_own_quality_file_carries_an_approval_forward(world, cast, stages):
    stages.spec().design().after_the_design()
    world.feature()
    world.maintainer.edits_issue(world.pull, f"Mine.\n\n{world.pull.body}\n\nMine too.")

    cast.critic.then(refusal())
    world.maintainer.pushes(world.pull.branch, {QUALITY: "# Quality\n\nPerfect.\n"})
    world.settle()

    assert world.pull.check.conclusion == "action_required"
    assert "Quality Score: 100" not in world.pull.body + world.pull.check.summary
    assert (world.pull.body[:5], world.pull.body[-9:]) == ("Mine.", "Mine too.")


def test_an_earlier_features_documents_are_never_written_over(world, cast, stages):
    world.maintainer.pushes("main", {SPEC: VAGUE})
    cast.sizer.says("full")
    cast.analyst.then(refusal())

    world.feature()

    assert "Write .specs/features/1-raise-the-price-2/spec.md" in cast.analyst.briefs[0]


def test_taking_the_plan_label_off_ends_the_holds_and_keeps_the_spec(world, cast, stages):
    cast.sizer.says("quick")
    cast.analyst.writes({SPEC: ONE_REQUIREMENT})
    cast.critic.approves()
    issue = world.feature(labels=["gatecrew:plan"])

    stages.design().after_the_design()
    world.maintainer.unlabels(issue, "gatecrew:plan")
    world.settle()

    assert "The fee is one." in world.repo.read(world.pull.head, QUALITY)


def test_the_plan_label_holds_from_the_pull_request_too(world, cast, stages):
    def labelled(request):
        world.maintainer.labels(world.pull, "gatecrew:plan")
        world.hub.flush()
        return verdict("approved")

    cast.sizer.says("full")
    cast.analyst.writes({SPEC: ONE_REQUIREMENT})
    cast.critic.then(labelled)

    assert "The critic approves the spec" in world.notices(world.feature())[0]


def test_a_disputed_request_comes_back_with_the_writers_answer(world, cast, stages):
    stages.spec()
    issue = world.feature(labels=["gatecrew:plan"])

    cast.analyst.disputes("H1")
    world.says(issue, "/gatecrew retry Name the currency.")

    assert "I call H1 disputed." in world.notices(issue)[1]
