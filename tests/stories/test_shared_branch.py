"""People work on a feature's branch while it is being built, and afterwards."""

from bot.simulator.model.replies import refusal
from tests.support.cast import finding, proof, work
from tests.support.feature import DESIGN, QUALITY, SPEC, TASKS, checking, id_of, unit


def merges_main(world, files):
    """What the button "Update branch" does, after those files have landed on main."""
    git, pull = world.repo.git, world.pull
    main = world.maintainer.pushes("main", files)
    tree = git("merge-tree", "--write-tree", pull.head, main).strip()
    author = ("-c", "user.name=maintainer", "-c", "user.email=maintainer@example.com")
    merge = git(*author, "commit-tree", tree, "-p", pull.head, "-p", main, "-m", "Merge main")
    world.maintainer.rewinds(pull.branch, merge.strip())
    world.settle()


def test_a_persons_design_is_judged_and_not_written_over(world, cast, stages):
    stages.spec()
    issue = world.feature(labels=["gatecrew:plan"])
    world.maintainer.pushes(world.pull.branch, {DESIGN: "# My design\n"})
    world.settle()

    cast.critic.approves()
    world.says(issue, "/gatecrew approve")

    assert "The critic approves the design" in world.notices(issue)[-1]
    assert world.repo.read(world.pull.head, DESIGN) == "# My design\n"


def test_a_task_that_a_person_builds_goes_through_its_gates(world, cast, stages):
    stages.spec().design().tasks()
    cast.developer.then(work(status="blocked"))
    world.feature()

    stages.passed().notes().passed()
    world.maintainer.pushes(world.pull.branch, unit("fee"))
    world.settle()

    assert "=== fee.py" in cast.reviewer.briefs[0]
    assert world.pull.check.conclusion == "success"


def test_a_half_built_feature_that_is_taken_over_is_judged_and_built_no_further(
    world, cast, stages
):
    stages.spec()
    cast.architect.then(refusal())
    issue = world.feature()
    world.maintainer.closes(issue)
    world.maintainer.pushes(world.pull.branch, unit("fee"))
    world.settle()

    stages.passed()
    world.says(world.pull, "/gatecrew fix")

    assert (len(world.own_pushes), world.pull.check.conclusion) == (1, "success")


def test_switching_paths_keeps_the_code_and_strands_no_gate(world, cast, stages):
    stages.spec().design().tasks()
    cast.developer.writes(unit("fee")).then(refusal())
    cast.critic.rejects(finding("Too low", path="fee.py"))
    issue = world.feature()

    cast.critic.approves(settles=["C1"])
    cast.reviewer.then(refusal())
    world.maintainer.labels(issue, "gatecrew:quick")
    world.settle()
    stages.passed().notes().passed()
    world.maintainer.unlabels(issue, "gatecrew:quick")
    world.settle()

    assert world.pull.check.conclusion == "success"


def test_what_the_base_brings_is_not_blamed_on_a_task(world, cast, stages):
    stages.spec().design().tasks()
    cast.developer.writes(unit("fee"))
    cast.critic.then(refusal())
    world.feature()

    stages.passed().notes().passed()
    merges_main(world, checking("json", "assertTrue(False)"))

    assert "1 already failing" in world.pull.body
    assert world.pull.check.conclusion == "success"


def test_after_a_rebase_the_table_names_the_new_commits(world, cast, stages):
    cast.developer.writes(unit("fee"), title="Add fee")
    stages.passed()
    world.feature()

    cast.qa.approves(proofs=[proof("REQ-1", id_of("fee"))])  # the other verdicts are carried
    main = world.maintainer.pushes("main", {"other.txt": "More.\n"})
    message = "Add fee\n\nAs asked.\n"
    new = world.maintainer.pushes(world.pull.branch, unit("fee"), message, start=main, force=True)
    world.settle()

    assert f"| {new[:7]} | `{id_of('fee')}` |" in world.pull.body


def test_a_finished_feature_can_be_merged_without_its_documents(world, cast, stages):
    stages.spec().design().after_the_design()
    world.feature()

    stages.passed()
    world.maintainer.pushes(world.pull.branch, dict.fromkeys([SPEC, DESIGN, TASKS, QUALITY]))
    world.settle()

    assert world.pull.check.conclusion == "success"


def test_words_after_a_damaged_score_section_are_kept(world, cast, stages):
    cast.developer.writes(unit("fee"))
    stages.passed()
    world.feature()
    damaged = world.pull.body.rpartition("<!--")[0]
    world.maintainer.edits_issue(world.pull, f"{damaged}Deploy on Monday.")

    stages.passed()
    world.maintainer.pushes(world.pull.branch, unit("fee", 2))
    world.settle()

    assert "Deploy on Monday." in world.pull.body
