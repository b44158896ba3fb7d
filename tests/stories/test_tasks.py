"""Tasks: their order, their limits and their merged result."""

import threading

from bot.simulator.model.replies import call, refusal, together
from tests.support.cast import assumption, finding, work, writing
from tests.support.feature import DESIGN, SPEC, TASKS, checking, spec, task, unit

THREE = spec("The fee is one.", "It is stored.", "It is shown.")
PAIR = (task("T1", "store"), task("T2", "page", stack="frontend"))


def subjects(world):
    return [commit.subject for commit in world.repo.commits(f"main..{world.pull.head}")]


def test_two_stacks_run_side_by_side_after_their_contract(world, cast, stages):
    both_at_work = threading.Barrier(2, timeout=60)

    def meeting(module):
        def reply(request):
            both_at_work.wait()
            return together(call("list_files"), *writing(unit(module)))

        return reply

    stages.spec(THREE).design().tasks(
        task("T1", "store", "REQ-2", uses="Fee"),
        task("T2", "page", "REQ-3", "frontend", uses="Fee"),
        task("T3", "fee", defines="Fee"),
    )
    stages.built("T3")
    for name, module, requirement in (("T1", "store", "REQ-2"), ("T2", "page", "REQ-3")):
        cast.developer_of(name).then(meeting(module), work(f"Add {module}"))
        stages.passed({requirement: module})
    stages.notes().passed({"REQ-1": "fee", "REQ-2": "store", "REQ-3": "page"})

    issue = world.feature()

    assert subjects(world)[3:6] == ["Add fee (T3)", "Add store (T1)", "Add page (T2)"]
    listing, _ = cast.developer_of("T2").results[0]
    assert "fee.py" in listing
    assert "store.py" not in listing
    (judged,) = (brief for brief in cast.reviewer.briefs if "task T2 alone" in brief)
    assert "=== page.py" in judged
    assert "=== store.py" not in judged
    assert "4 tests passed" in judged
    assert "T2 Add page (frontend, wave 2)" in issue.comments[0].body
    assert world.pull.check.conclusion == "success"


def test_a_task_list_with_a_gap_or_a_cycle_is_not_taken(world, cast, stages):
    stages.spec(THREE).design()
    stages.tasks(task("T1", "fee", depends_on="T2"), task("T2", "store", "REQ-2", depends_on="T1"))
    cast.architect.then(refusal())

    world.feature()

    objection, _ = cast.architect.results[-1]
    assert "REQ-3 has no task." in objection
    assert "These wait for one another" in objection
    assert TASKS not in world.repo.files(world.pull.head)


def test_a_failure_goes_to_the_task_that_caused_it(world, cast, stages):
    stages.spec().design().tasks(*PAIR)
    cast.developer_of("T1").writes(unit("store"))
    cast.developer_of("T2").writes(unit("page") | {"page.py": "def value():\n    return 0\n"})
    cast.developer_of("T2").writes(unit("page"), fixes=["F1"])
    stages.passed({"REQ-1": "store"}).passed({"REQ-1": "page"}).notes().passed({"REQ-1": "page"})

    world.feature()

    assert "0 != 1" in cast.developer_of("T2").briefs[1]
    assert world.pull.check.conclusion == "success"


def test_tasks_that_pass_apart_and_fail_together_do_not_get_through(world, cast, stages):
    alone = "assertFalse(__import__('os').path.exists('page.py'))"
    stages.spec().design().tasks(*PAIR)
    cast.developer_of("T1").writes(unit("store") | checking("store", alone)).then(refusal())
    cast.developer_of("T2").writes(unit("page"))

    world.feature()

    assert "True is not false" in cast.developer_of("T1").briefs[1]
    assert (cast.reviewer.briefs, world.pull.check.conclusion) == ([], "action_required")


def test_of_two_tasks_that_turn_out_to_share_a_file_one_is_done_again(world, cast, stages):
    stages.spec().design().tasks(*PAIR)
    cast.developer_of("T1").writes(unit("store") | {"README.md": "Store.\n"})
    stages.passed({"REQ-1": "store"})
    cast.developer_of("T2").writes(unit("page") | {"README.md": "Page.\n"})
    cast.developer_of("T2").then(call("read_file", path="README.md"), refusal())

    world.feature()

    assert "Store." in cast.developer_of("T2").results[-1][0]
    assert "page.py" not in world.repo.files(world.pull.head)


def test_a_false_assumption_stops_one_task_and_keeps_its_neighbours_work(world, cast, stages):
    false = [assumption("There is a layout module.", "false")]
    stages.spec().design().tasks(*PAIR)
    cast.developer_of("T1").writes(unit("store"))
    cast.developer_of("T2").writes(unit("page"), assumes=false)

    issue = world.feature()

    assert "A false assumption: There is a layout module." in world.notices(issue)[0]
    assert {"store.py", "page.py"} & {*world.repo.files(world.pull.head)} == {"store.py"}

    stages.passed({"REQ-1": "store"}).built("T2", "page").notes().passed({"REQ-1": "page"})
    world.says(issue, "/gatecrew retry Write one.")

    assert "Write one." in cast.developer_of("T2").briefs[1]
    assert world.pull.check.conclusion == "success"


def test_a_developers_limits_are_held_against_its_diff(world, cast, stages):
    stages.spec().design().tasks(*PAIR)
    by_command = call("run", command=f"echo Anything goes. >> {SPEC}; rm {DESIGN}; touch page.py")
    cast.developer_of("T1").then(by_command, work(), refusal())
    cast.developer_of("T2").then(work(), work(), work(), work())

    issue = world.feature()

    objection, _ = cast.developer_of("T1").results[-1]
    for path in (SPEC, DESIGN, "page.py"):
        assert f"You may not change {path}." in objection
    assert "No file has changed" in world.notices(issue)[0]
    assert len(subjects(world)) == 3


def test_a_task_is_not_taken_without_its_assumptions(world, cast, stages):
    cast.developer.writes(unit("fee"), assumes=[]).then(refusal())

    world.feature()

    assert "Check the task's assumptions" in cast.developer.results[-1][0]


def test_each_task_has_its_own_cycles_and_a_persons_fix_resumes_it(world, cast, stages):
    stages.spec().design().tasks()
    cast.developer.writes(unit("fee")).disputes("R1").disputes("R1")
    cast.critic.approves()
    cast.reviewer.rejects(finding("Unsafe", path="fee.py"))
    cast.reviewer.rejects(holds=["R1"]).rejects(holds=["R1"])

    issue = world.feature()

    assert "on task T1 after 2 fix cycles" in world.notices(issue)[0]
    assert "reviewer · task T1 · cycle 2 of 2" in world.pull.reviews[-1].body

    cast.reviewer.approves(settles=["R1"])
    cast.critic.approves()
    stages.proved().notes().passed()
    world.maintainer.pushes(world.pull.branch, unit("fee", 2))
    world.settle()

    assert world.pull.check.conclusion == "success"


def test_the_last_gates_read_what_no_task_covers_and_keep_the_tasks_findings(world, cast, stages):
    def meanwhile(request):
        world.maintainer.pushes(world.pull.branch, {"stray.txt": "Unrelated.\n"})
        return refusal()

    stages.spec().design().tasks()
    cast.developer.writes(unit("fee"))
    cast.critic.approves()
    cast.reviewer.approves(finding("A nit", "minor", path="fee.py"))
    stages.proved()
    cast.analyst.then(meanwhile)
    stages.notes()
    cast.critic.approves()
    cast.reviewer.approves(holds=["R1"])
    stages.proved()

    world.feature()

    assert "=== stray.txt" in cast.reviewer.briefs[-1]
    assert len(world.pull.threads) == 1
    assert "| Open findings | 🟢 green | 95 | 0 blocking, 1 minor. |" in world.pull.body


def test_the_reviewer_gets_the_design_system_only_when_the_ui_changes(world, cast, stages):
    world.maintainer.pushes("main", {"docs/design-system.md": "Use tokens.\n"})
    cast.both_approve()
    cast.both_approve()

    world.pull_request({"notes.txt": "Plain.\n"}, branch="plain")
    world.pull_request({"web/page.css": "p { color: red }\n"}, branch="styled")

    plain, styled = cast.reviewer.briefs
    assert "Read docs/design-system.md" in styled
    assert "Design system" not in plain


def test_two_tasks_that_both_fail_are_each_mended_by_their_own_developer(world, cast, stages):
    stages.spec().design().tasks(*PAIR)
    for name, module, failure in (("T1", "store", "F1"), ("T2", "page", "F2")):
        cast.developer_of(name).writes(unit(module) | {f"{module}.py": "value = int\n"})
        cast.developer_of(name).writes(unit(module), fixes=[failure])
        stages.passed({"REQ-1": module})
    stages.notes().passed({"REQ-1": "page"})

    world.feature()

    assert world.pull.check.conclusion == "success"
