"""Set-up and the harness's own test run."""

import json
from contextlib import nullcontext

import pytest

from bot.analysis.testing import run_tests
from bot.core.caps import Caps
from bot.core.errors import GatecrewError
from bot.core.values import Span
from bot.workspace.checkout import Checkout
from bot.workspace.sandbox import Bubblewrap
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
    return lambda commit, trusted=None: run_tests(
        workshop, repository, Span(base=trusted or commit, head=commit), trusted or commit
    )


@pytest.mark.parametrize(
    ("command", "outcome", "summary"),
    [
        ("true", "passed", "The test command passed."),
        ("exit 4", "failed", "The test command exited with status 4."),
        (reporting("", "", "<skipped/>"), "passed", "2 tests passed, 1 skipped."),
        (reporting("", "<failure/>", "<error/>"), "failed", "2 tests failed: t (2), t (3)."),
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
        "! touch /env/x && ! touch node_modules/x && touch node_modules/.vite-temp/x"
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


@pytest.mark.parametrize(
    ("origin", "is_a_copy"),
    [
        ({"url": "file:///work/libs/shop", "dir_info": {}}, True),
        ({"url": "file:///work/libs/shop", "dir_info": {"editable": True}}, False),
        ({"url": "file:///work/dist/shop.whl", "archive_info": {}}, True),
        ({"url": "file:///tmp/shop.whl", "archive_info": {}}, True),
        ({"url": "file:///work/vendored.whl", "archive_info": {}}, False),
    ],
)
def test_set_up_may_not_leave_a_copy_of_the_trusted_code(project, evidence, origin, is_a_copy):
    record = "/env/lib/python3/site-packages/shop-1.dist-info"
    setup = f"mkdir -p {record}; cp origin.json {record}/direct_url.json"
    files = {"origin.json": json.dumps(origin), "vendored.whl": ""}
    commit = project.commit(config("true", setup) | files)

    with pytest.raises(GatecrewError, match="a copy of /") if is_a_copy else nullcontext():
        assert evidence(commit).outcome == "passed"


@pytest.mark.parametrize(("before", "outcome"), [(90, "unavailable"), (0, "failed")])
def test_a_cap_is_the_change_s_fault_only_if_the_base_keeps_to_it(
    project, sandbox, tmp_path, before, outcome
):
    def writing(megabytes):
        return {"t.sh": f"head -c {megabytes}M /dev/zero > big"}

    config = {".github/gatecrew.toml": '[commands]\nsetup = ""\ntest = "sh t.sh"\n'}
    base, head = project.commit(config | writing(before)), project.commit(writing(91))
    repository = Checkout(project.path).borrow(tmp_path / "borrowed.git")
    workshop = Workshop(Bubblewrap(caps=Caps(disk=50_000_000)), tmp_path / "workshop")

    found = run_tests(workshop, repository, Span(base=base, head=head), base)

    assert (found.outcome, "GATECREW_SANDBOX_DISK_GB" in found.summary) == (outcome, True)
