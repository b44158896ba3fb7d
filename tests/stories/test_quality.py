"""Static analysis, QA and the Quality Score, as gates."""

from bot.simulator.model.replies import call, refusal
from tests.support.cast import finding, proof, verdict
from tests.support.feature import checking, id_of, unit

SHELL = "import os\n\n\ndef value(name):\n    return os.system('ls ' + name)\n"
TYPO = 'def value():\n    return "Your order was recieved today."\n'
UNTESTED = "def value():\n    return 1\n\n\ndef other(n):\n" + "    n += 1\n" * 7 + "    return n\n"


def test_static_analysis_joins_the_one_review_of_a_persons_pull_request(world, cast):
    world.maintainer.pushes("main", {"old.py": SHELL})
    cast.both_approve()

    pull = world.pull_request({"new.py": SHELL, "words.py": TYPO, "old.py": f"# Moved.\n{SHELL}"})

    (review,) = pull.reviews
    assert "**Not approved: 1 blocking, 1 minor**" in review.body
    assert [(thread.path, thread.line) for thread in pull.threads] == [
        ("new.py", 5),
        ("words.py", 2),
    ]
    assert "S1 (blocking) new.py:5" in cast.reviewer.briefs[0]
    assert pull.check.conclusion == "failure"

    cast.both_approve()
    world.maintainer.pushes(pull.branch, {"new.py": None, "words.py": f"\n\n{TYPO}"})
    world.settle()

    assert [thread.resolved for thread in pull.threads] == [True, False]
    assert pull.check.conclusion == "success"


def test_a_static_blocker_outlasts_a_dispute_and_a_silenced_one_is_shown(world, cast, stages):
    risky = unit("fee") | {"risky.py": SHELL} | checking("risky", "assertTrue(risky.value)")
    cast.developer.writes(risky).disputes("S1").disputes("S1")
    cast.both_approve()

    issue = world.feature()

    assert "**Static analysis:**" in world.notices(issue)[0]

    stages.passed()
    world.maintainer.pushes(world.pull.branch, {"risky.py": SHELL.replace("e)\n", "e)  # nosec\n")})
    world.settle()

    assert "S1 (minor)" in cast.reviewer.briefs[1]
    assert "| Security | 🟠 amber | 75 |" in world.pull.body
    assert world.pull.check.conclusion == "success"


def test_qa_can_cite_only_tests_that_the_harness_saw_pass(world, cast, stages):
    cast.developer.writes(unit("fee"))
    cast.both_approve()
    cast.qa.then(verdict("approved", proofs=[proof("REQ-1", "tests/test_fee.py::imagined")]))
    cast.qa.then(verdict("approved", proofs=[]), call("list_tests", containing="FEE"))
    stages.proved()

    world.feature()

    imagined, omitted, listed = (text for text, _ in cast.qa.results)
    assert "No test named tests/test_fee.py::imagined passed" in imagined
    assert "exactly one entry for each of REQ-1" in omitted
    assert listed == f"{id_of('fee')}  [new; fails on the old code]"
    assert "Quality Score: 100 of 100, green" in world.pull.body


def test_qas_refusal_goes_to_the_developer_and_qa_confirms_first(world, cast, stages):
    better = checking("fee", "assertEqual(fee.value(), 1)", "assertIs(type(fee.value()), int)")
    cast.developer.writes(unit("fee")).writes(better, fixes=["Q1"])
    cast.both_approve()
    cast.qa.rejects(finding("The type is untested", path="fee.py"), proofs=[proof("REQ-1")])
    stages.proved(settles=["Q1"])
    cast.both_approve()

    world.feature()

    roles = [review.body.split(" · ")[1] for review in world.pull.reviews]
    assert roles == ["critic", "reviewer", "QA", "QA", "critic", "reviewer"]
    assert world.pull.check.conclusion == "success"


def test_a_test_that_passes_on_the_old_code_proves_nothing_new(world, cast, stages):
    cast.developer.writes(unit("fee")).then(refusal())
    cast.both_approve()
    stages.proved({"REQ-1": "shop"})

    world.feature()

    assert "red on requirements" in cast.developer.briefs[1]
    assert "| Requirements | 🔴 red | 0 |" in world.pull.body
    assert world.pull.check.conclusion == "action_required"


def test_a_deleted_test_blocks_until_qa_rules_on_it(world, cast, stages):
    cast.developer.writes(unit("fee") | {"shop.py": "def price():\n    return 0\n"})
    cast.developer.then(call("delete_file", path="tests/test_shop.py")).writes({}, fixes=["F1"])
    cast.both_approve()
    proofs = [proof("REQ-1", id_of("fee"))]
    cast.qa.approves(proofs=proofs).rejects(holds=["Q1"], proofs=proofs)
    cast.developer.disputes("Q1")
    stages.proved(settles=["Q1"])

    world.feature()

    assert "exactly one entry for each of Q1" in cast.qa.results[0][0]
    assert "tests/test_shop.py" in cast.developer.briefs[2]
    assert "Waived by QA: **Blocking** `Q1`" in world.pull.check.summary
    assert "| Tests | 🟠 amber | 75 |" in world.pull.body


def test_a_red_score_returns_the_task_and_past_the_cap_goes_to_a_person(world, cast, stages):
    cast.developer.writes(unit("fee") | {"fee.py": UNTESTED}).disputes("QS1").disputes("QS1")
    stages.passed()

    issue = world.feature()

    assert "fee.py:6,7,8,9,10,11,12,13" in cast.developer.briefs[1]
    assert "3 of 11 changed lines run by the tests." in world.notices(issue)[0]
    assert "success" not in {run.conclusion for run in world.repo.check_runs}

    tested = checking("fee", "assertEqual(fee.value(), 1)", "assertEqual(fee.other(0), 7)")
    cast.developer.writes(tested, fixes=["QS1"])
    stages.passed()
    world.says(issue, "/gatecrew retry")

    assert "| Coverage | 🟢 green | 100 |" in world.pull.body
    assert world.pull.check.conclusion == "success"


def test_what_was_not_measured_is_not_green(world, cast, sandbox):
    cast.developer.writes({"shop.py": "def price():\n    return 2\n", "main.go": "package main\n"})
    cast.both_approve()

    world.feature()

    for axis in ("Requirements", "Tests", "Coverage", "Security"):
        assert f"| {axis} | ⚪ not measured |  |" in world.pull.body
    assert "⚪ **Quality Score: 100 on 2 of 6 axes" in world.pull.body
