"""Set-up and the harness's own test run."""

import json
import shlex

import pytest

from bot.analysis.project import infer_commands
from bot.analysis.testing import run_tests
from bot.core.config import Commands
from bot.workspace.checkout import Checkout
from bot.workspace.workshop import Workshop


def config(test, setup=""):
    return {
        ".github/gatecrew.toml": f"[commands]\nsetup={json.dumps(setup)}\ntest={json.dumps(test)}"
    }


def reporting(*cases):
    xml = "".join(f"<testcase name='t'>{case}</testcase>" for case in cases)
    return f'echo "<testsuite>{xml}</testsuite>" > $GATECREW_JUNIT'


@pytest.fixture
def evidence(project, sandbox, tmp_path):
    repository = Checkout(project.path).borrow(tmp_path / "borrowed.git")
    workshop = Workshop(sandbox, tmp_path / "workshop")
    return lambda commit, trusted=None: run_tests(workshop, repository, commit, trusted or commit)


@pytest.mark.parametrize(
    ("command", "outcome", "summary"),
    [
        ("true", "passed", "The test command passed."),
        ("exit 4", "failed", "The test command exited with status 4."),
        (reporting("", "", "<skipped/>"), "passed", "2 tests passed, 1 skipped."),
        (reporting("", "<failure/>", "<error/>"), "failed", "2 tests failed."),
        (reporting("") + "; exit 1", "failed", "The test command exited with status 1."),
        (reporting(), "failed", "No test ran."),
        (reporting("<skipped/>"), "failed", "No test ran."),
        ("python3 -m unittest discover -p none.py; true", "failed", "No test ran."),
        ("mkfifo $GATECREW_JUNIT", "failed", "The test command left no readable JUnit report."),
        (
            "echo '<a' > $GATECREW_JUNIT",
            "failed",
            "The test command left no readable JUnit report.",
        ),
    ],
)
def test_what_counts_as_passing(project, evidence, command, outcome, summary):
    result = evidence(project.commit(config(command)))

    assert (result.outcome, result.summary) == (outcome, summary)


def test_set_up_sees_only_the_trusted_commit_and_is_read_only_afterwards(project, evidence):
    setup = "cp requirements.txt /env; mkdir node_modules dist; cp requirements.txt node_modules"
    test = (
        "grep -q trusted /env/requirements.txt && grep -q trusted node_modules/requirements.txt && "
        "grep -q planted requirements.txt && ! test -e dist && "
        "! touch /env/x && ! touch node_modules/x"
    )
    trusted = project.commit(config(test, setup) | {"requirements.txt": "trusted\n"})
    change = project.commit(config("false", "false") | {"requirements.txt": "planted\n"})

    assert evidence(change, trusted).outcome == "passed"


def test_set_up_runs_again_only_when_a_manifest_changes(project, evidence):
    setup = config("cat /env/stamp; false", "cat n* > /env/stamp")
    first = project.commit(setup | {"note": "first"})
    second = project.commit({"note": "second"})
    third = project.commit({"note": "third", "poetry.lock": "changed"})

    stamps = [evidence(commit).output.split()[-1] for commit in (first, second, third)]

    assert stamps == ["first", "first", "third"]


def test_nothing_is_mounted_through_a_symlink(project, evidence, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    trusted = project.commit(config("true", "mkdir web/node_modules") | {"web/a.js": ""})
    project.write({"web/a.js": None})
    (project.path / "web").rmdir()
    (project.path / "web").symlink_to(outside)

    assert evidence(project.commit({}), trusted).outcome == "passed"
    assert list(outside.iterdir()) == []


def test_python_commands_are_worked_out_from_the_manifests():
    groups = {
        "tests": ["freezegun>=1", {"include-group": "base"}],
        "base": ["tzdata"],
        "dev": ["tox"],
    }
    paths = {"pyproject.toml", "requirements.txt", "tests/test_a.py"}

    commands = infer_commands(paths, {"project": {}, "dependency-groups": groups}, {})

    packages = shlex.split(commands.setup.partition("install -q ")[2])
    assert packages == [
        "pytest",
        "freezegun>=1",
        "tzdata",
        "-r",
        "requirements.txt",
        "-e",
        ".[test,tests,testing]",
    ]
    assert commands.test.startswith("python -m pytest")


def test_node_commands_are_worked_out_and_unknown_projects_get_none():
    node = infer_commands({"package.json", "package-lock.json"}, {}, {"scripts": {"test": "jest"}})

    assert (node.setup.split()[:2], node.test) == (["npm", "ci"], "npm test")
    assert infer_commands({"main.zig"}, {}, {}) == Commands()
