"""What the harness makes of a change, with a real pytest behind a configured command."""

import os

import pytest

from bot.analysis.qa import runs
from tests.analysis.test_qa_support import PYTEST, Lab, config, keys, lines, proofs

SHOP = "def one():\n    return 1\n"
MORE = {"shop.py": SHOP + "\n\ndef two():\n    return 2\n"}


def file(prelude="", **bodies):
    tests = (f"def test_{name}():\n    {body}\n" for name, body in bodies.items())
    return "\n\n".join([f"import os, pytest, shop\n{prelude}", *tests])


def fails_on_run(*numbers):
    return f"assert int(os.environ['RUN']) not in {numbers}"


@pytest.fixture
def lab(tmp_path):
    def make(tests, command=PYTEST, **commands):
        settings = config(root={"setup": "", "test": command, **commands})
        return Lab(tmp_path, settings | {"shop.py": SHOP, "test_a.py": tests})

    return make


def test_a_file_that_the_old_code_cannot_import_proves_only_what_was_written(lab):
    lab = lab(file(same="pass", edited="pass"))
    tests = file("from shop import two", same="pass", edited="two()", added="two()")

    assert proofs(lab.change(MORE | {"test_a.py": tests})) == {
        "test_a.py::test_added": (True, True),
        "test_a.py::test_edited": (False, True),
        "test_a.py::test_same": (False, False),
    }


def test_new_tests_must_notice_a_change_to_the_source(lab):
    lab = lab(file(a="pass"))
    idle = {"test_b.py": file(b="shop.one()")}

    assert keys(lab.change(idle | MORE)) == ["passes-on-old-code:test_b.py"]
    assert keys(lab.change(idle)) == []


def test_a_failure_of_the_base_is_excused_and_no_other(lab):
    lab = lab(file(good="shop.one()", bad="assert 0"))

    unrelated, breaking = lab.change(MORE), lab.change({"shop.py": ""})

    assert unrelated.outcome == "passed"
    assert unrelated.summary == "1 test passed, 1 already failing (test_a.py::test_bad)."
    assert (breaking.outcome, breaking.summary) == (
        "failed",
        "1 test failed: test_a.py::test_good.",
    )
    assert breaking.output.startswith("test_a.py::test_good\nAttributeError")


@pytest.mark.parametrize(
    "command",
    [f"{PYTEST} -x", f"{PYTEST} && false", f"{PYTEST}; false", f"{PYTEST}; exit 139"],
)
def test_a_failure_that_could_hide_another_is_never_excused(lab, command):
    assert lab(file(good="pass", bad="assert 0"), command).change(MORE).outcome == "failed"


def test_a_file_that_never_loaded_is_not_excused(lab):
    lab = lab(file(a="pass"), f"{PYTEST} --continue-on-collection-errors")
    lab.base = lab.project.commit({"test_b.py": "import absent\n"})

    assert lab.change(MORE).summary == "Tests did not build, load or finish: test_b.py."


def test_nothing_but_old_failures_is_no_pass(lab):
    assert lab(file(bad="assert 0")).change(MORE).summary == "No test passed."


def test_a_flake_on_the_base_excuses_nothing(lab):
    lab = lab(file(a="pass", b=f"shop.one(); {fails_on_run(2)}"))

    assert lab.change({"shop.py": ""}).outcome == "failed"


def test_the_base_is_run_once_but_its_failures_are_forgotten(lab):
    lab = lab(file(a="pass", b="assert 0"))

    def runs_for(note):
        lab.change({"note": note})
        return lab.sandbox.runs

    assert [runs_for("first"), runs_for("second")] == [3, 1]
    for record in (lab.workshop.folder / "results").iterdir():
        os.utime(record, (0, record.stat().st_mtime - runs.FAILURES_KEPT_SECONDS))
    assert runs_for("third") == 3


def test_a_flaky_test_is_named_and_a_new_one_blocks(lab):
    old = {"steady": "pass", "old": fails_on_run(1)}

    evidence = lab(file(**old)).change({"test_a.py": file(**old, new=fails_on_run(1))})

    assert evidence.outcome == "passed"
    assert evidence.flaky == ("test_a.py::test_old", "test_a.py::test_new")
    assert list(proofs(evidence)) == ["test_a.py::test_steady"]
    assert keys(evidence) == ["flaky:test_a.py::test_new"]


@pytest.mark.parametrize(
    "second_time",
    [
        "seen = os.path.exists('mark'); open('mark', 'w'); assert seen",
        "assert os.environ['RUN'] != '1'; pytest.skip()",
    ],
)
def test_a_rerun_is_no_way_round_a_failure(lab, second_time):
    evidence = lab(file(a="pass")).change({"test_b.py": file(b=second_time)})

    assert evidence.summary == "1 test failed: test_b.py::test_b."


def test_a_test_that_stops_running_is_lost_though_its_file_is_untouched(lab):
    lab = lab(file(a="pass", b="hasattr(shop, 'two') and pytest.skip()"))

    evidence = lab.change(MORE)

    assert (evidence.summary, keys(evidence)) == ("1 test passed, 1 skipped.", ["lost:test_a.py"])


def test_a_deleted_test_is_reported_once_and_a_moved_one_not_at_all(lab):
    lab = lab(file(a="pass", b="assert shop.one()"))

    deleted = lab.change({"test_a.py": file(a="pass")})
    moved = lab.change(
        MORE | {"test_a.py": file(a="pass"), "test_b.py": file(b="assert shop.one()")}
    )

    assert [key.startswith("lost:test_a.py") for key in keys(deleted)] == [True]
    assert keys(moved) == []
    assert proofs(moved)["test_b.py::test_b"] == (False, False)


def test_parameters_that_differ_on_every_run_are_not_losses(lab):
    tests = file("@pytest.mark.parametrize('x', [os.environ['RUN']])\ndef test_x(x): pass")

    assert keys(lab(tests).change(MORE)) == []


def test_a_new_file_that_the_runner_leaves_out_is_reported(lab):
    lab = lab(file(a="pass"), f"{PYTEST} test_a.py")

    assert keys(lab.change({"test_b.py": file(b="assert 0")})) == ["unrun:test_b.py"]
    assert keys(lab.change({"test_helpers.py": "SIZE = 1\n"})) == []


def test_new_tests_that_are_all_skipped_are_reported(lab):
    evidence = lab(file(a="pass")).change({"test_a.py": file(a="pass", b="pytest.skip()")})

    assert "skipped:test_a.py" in keys(evidence)


def test_a_failed_build_shows_its_output(lab):
    evidence = lab(file(a="pass"), build="echo no good; false").change(MORE)

    assert (evidence.outcome, evidence.summary) == ("failed", "The build failed.")
    assert evidence.output.endswith("no good\n")


def test_coverage_is_read_from_a_configured_command_and_never_guessed(lab):
    lab = lab("", r"printf 'SF:shop.py\nDA:5,1\nDA:6,0\nend_of_record\n' > $GATECREW_COVERAGE")

    evidence = lab.change(MORE | {"new.py": "\nSIZE = 1\n", "deploy.sh": "true\n", "README": "x"})

    assert lines(evidence) == {"shop.py": (1, (6,)), "new.py": (0, (2,))}
    assert lab.change(MORE | {"app.js": "run();\n"}).coverage is None


def test_a_line_within_a_statement_is_missed_with_it(lab):
    lab = lab("", r"printf 'SF:shop.py\nDA:1,1\nDA:2,0\n' > $GATECREW_COVERAGE")
    lab.base = lab.project.commit({"shop.py": "def sizes():\n    return [\n    ]\n"})

    evidence = lab.change({"shop.py": "def sizes():\n    return [\n        1,\n    ]\n"})

    assert lines(evidence) == {"shop.py": (0, (3,))}


def test_a_suite_that_no_command_would_run_withholds_the_evidence(tmp_path):
    lab = Lab(tmp_path, {"test_a.py": "def test_a(): assert 1\n"})

    evidence = lab.change({"web/a.test.js": "", "test_a.py": ""})

    assert evidence.outcome == "unavailable"
    assert "web/a.test.js" in evidence.summary
    assert keys(evidence)[0].startswith("lost:test_a.py")


def test_a_missing_toolchain_says_what_to_do(tmp_path):
    (cargo := tmp_path / "tools/bin/cargo").parent.mkdir(parents=True)
    cargo.symlink_to("/bin/false")
    lab = Lab(tmp_path, {"Cargo.toml": ""}, toolchains=[tmp_path / "tools"])

    evidence = lab.change({})

    assert evidence.outcome == "unavailable"
    assert "`rustc --print sysroot` prints to GATECREW_TOOLCHAINS" in evidence.summary


@pytest.mark.parametrize(("crashes", "outcome"), [("true", "passed"), ('[ "$RUN" = 1 ]', "failed")])
def test_measuring_is_blamed_only_for_a_crash_that_it_repeats(lab, monkeypatch, crashes, outcome):
    measuring = f"{crashes} && exit 134; {PYTEST}"
    monkeypatch.setattr(runs.Suite, "measuring", lambda *_: measuring)

    evidence = lab(file(a="pass")).change(MORE)

    assert (evidence.outcome, evidence.coverage) == (outcome, None)


def test_a_new_test_of_the_same_name_does_not_hide_a_deleted_one(lab):
    lab = lab(file(a="pass", b="assert shop.one() == 1"))

    evidence = lab.change(
        MORE | {"test_a.py": file(a="pass"), "test_b.py": file(b="assert shop.two() == 2")}
    )

    assert keys(evidence) == ["lost:test_a.py"]


def test_a_test_edited_to_agree_with_the_code_is_reported_and_one_added_to_is_not(lab):
    lab = lab(file(a="assert shop.one() == 1"))

    agreeing = lab.change(
        {"shop.py": SHOP.replace("1", "7"), "test_a.py": file(a="assert shop.one() == 7")}
    )
    added_to = lab.change(
        MORE | {"test_a.py": file(a="assert shop.one() == 1\n    assert shop.two() == 2")}
    )

    assert (keys(agreeing), keys(added_to)) == (["rewritten:test_a.py"], [])


def test_a_pipe_hides_no_failure(lab):
    lab = lab("", "grep -q one shop.py | tee log", build="test ! -e bad | cat")

    assert lab.change(MORE).summary == "The test command passed."
    assert lab.change({"shop.py": ""}).summary == "The test command exited with status 1."
    assert lab.change({"bad": ""}).summary == "The build failed."


def test_a_failure_is_excused_only_if_unedited_and_the_same(lab):
    bad = "assert shop.one() == 1\n    assert object() is os.times"
    lab = lab(file(good="pass", bad=bad))

    shifted = lab.change({"test_a.py": file("\n\n", good="pass", bad=bad)})
    earlier = lab.change({"shop.py": SHOP.replace("1", "7")})
    edited = lab.change({"test_a.py": file(good="pass", bad=f"shop.one()\n    {bad}")})

    assert shifted.already_failing == ("test_a.py::test_bad",)
    assert earlier.summary == edited.summary == "1 test failed: test_a.py::test_bad."


def test_an_expectation_is_watched_outside_its_test_too(lab):
    golden = "assert str(shop.one()) == open('tests/want').read()"
    lab = lab(file(a="pass", b=golden))
    lab.base = lab.project.commit({"tests/want": "1"})

    evidence = lab.change({"shop.py": SHOP.replace("1", "7"), "tests/want": "7"})

    assert keys(evidence) == ["rewritten:test_a.py"]
    assert evidence.observations[0].body.endswith(": `test_b`.")


def test_a_new_test_that_is_skipped_is_named(lab):
    lab = lab(file(a="pass", old="pytest.skip()"))

    evidence = lab.change({"test_a.py": file(a="pass", old="pytest.skip()", b="pytest.skip()")})

    assert evidence.summary == "1 test passed, 2 skipped (new: test_a.py::test_b)."
