"""Caps on a command's whole process tree. Every hog is small, and ends by itself."""

import shlex
import shutil

import pytest

from bot.analysis.testing import run_tests
from bot.cli.settings import read_settings
from bot.cli.wiring import make_sandbox
from bot.core.caps import Caps
from bot.core.errors import GatecrewError
from bot.core.values import Span
from bot.workspace.checkout import Checkout
from bot.workspace.sandbox import Bubblewrap, Job
from bot.workspace.workshop import Installation, Workshop

MB = 1024**2
LOW = Caps(memory=100 * MB, processes=30, disk=10 * MB, files=300, output=MB)
WAIT = "sleep 20"


def python(code, then="time.sleep(20)"):
    return f"python3 -c {shlex.quote(f'import os, threading, time; {code}; {then}')}"


def write(path, megabytes):
    return f"head -c {megabytes}M /dev/zero > {path}"


@pytest.fixture
def run(sandbox, tmp_path):
    folders = [tmp_path / name for name in ("files", "reports", "scratch")]
    for folder in folders:
        folder.mkdir()
    files, reports, scratch = folders
    return lambda command, caps=LOW: Bubblewrap(caps=caps).run(
        Job(command, files, 60, reports=reports, scratch=scratch)
    )


HOLD_40_MB = python("held = b'x' * (40 << 20)")
HOGS = {
    "several processes": ("memory", f"for i in 1 2 3; do {HOLD_40_MB} & done; wait"),
    "orphans": ("memory", f"for i in 1 2 3; do (setsid {HOLD_40_MB} &); done; {WAIT}"),
    "tmpfs": ("memory", f"{write('/tmp/a', 60)}; {write('/dev/shm/a', 60)}; {WAIT}"),
    "memfd": ("memory", python("f = os.memfd_create('a'); os.posix_fallocate(f, 0, 120 << 20)")),
    "processes": ("processes", f"for i in $(seq 40); do {WAIT} & done; wait"),
    "threads": (
        "processes",
        python("[threading.Timer(20, int).start() for _ in range(40)]"),
    ),
    "folders": ("disk", f"for d in . /cache /reports; do {write('$d/a', 4)}; done; {WAIT}"),
    "deleted": ("disk", f"exec 3> a; rm a; {write('/dev/fd/3', 12)}; {WAIT}"),
    "sparse": ("disk", f"truncate -s 12M a; {WAIT}"),
    "files": ("files", f"seq 400 | xargs touch; {WAIT}"),
    "files in tmpfs": ("files", f"cd /tmp; seq 400 | xargs touch; {WAIT}"),
    "output": ("output", f"head -c 2M /dev/zero; {WAIT}"),
}


@pytest.mark.parametrize(("resource", "hog"), HOGS.values(), ids=HOGS)
def test_a_hog_is_stopped_and_the_cap_is_named(run, resource, hog):
    outcome = run(f"{hog}; echo survived")

    assert (outcome.status, outcome.stop.resource) == (None, resource)
    assert resource in outcome.output.splitlines()[-1]
    assert "survived" not in outcome.output


def test_a_command_too_quick_to_be_sampled_does_not_pass(run):
    outcome = run("fallocate -l 12M a")

    assert (outcome.status, outcome.stop.resource) == (None, "disk")


@pytest.mark.parametrize(
    "command",
    [
        python("held = b'x' * (40 << 20); os.fork(); os.fork()", then="time.sleep(0.7)"),
        f"exec 3> /tmp/a; rm /tmp/a; {write('/dev/fd/3', 60)}; sleep 0.5",
        f"{write('a', 6)}; ln a b; ln -s /usr c; sleep 0.5",
        "exec >&- 2>&-; sleep 0.3",
        f"{WAIT} & true",
    ],
    ids=["shared pages", "deleted in tmpfs", "links", "closed output", "left running"],
)
def test_a_command_within_the_caps_is_left_alone(run, command):
    outcome = run(command)

    assert (outcome.status, outcome.stop) == (0, None)


@pytest.mark.parametrize(
    "command", ["node -e 'new WebAssembly.Memory({initial: 1})'", "go version", "java -version"]
)
def test_address_space_that_is_only_reserved_does_not_count(run, command):
    if not shutil.which(command.split()[0], path="/usr/local/bin:/usr/bin"):
        pytest.skip("not installed")

    assert run(command, Caps(memory=200 * MB)).status == 0


def test_the_operator_sets_the_caps(sandbox, tmp_path, monkeypatch):
    monkeypatch.setenv("GATECREW_SANDBOX_DISK_GB", "0.1")
    monkeypatch.setenv("GATECREW_SANDBOX_MEMORY_GB", "0.125")
    configured = make_sandbox(read_settings())

    memory = configured.run(Job(python("held = b'x' * (150 << 20)"), tmp_path, 60))
    disk = configured.run(Job("truncate -s 110M a", tmp_path, 60))

    assert "0.125 GB of memory (GATECREW_SANDBOX_MEMORY_GB)" in memory.output
    assert "0.1 GB of disk (GATECREW_SANDBOX_DISK_GB)" in disk.output


@pytest.fixture
def workshop(sandbox, tmp_path):
    return Workshop(Bubblewrap(caps=LOW), tmp_path / "workshop")


@pytest.fixture
def repository(project, tmp_path):
    return Checkout(project.path).borrow(tmp_path / "borrowed.git")


def test_stopped_tests_fail_whatever_they_reported(project, workshop, repository):
    test = "echo '<testsuite><testcase name=\\\"t\\\"/></testsuite>' > $GATECREW_JUNIT"
    config = f'[commands]\nsetup = ""\ntest = "{test}; truncate -s 12M a"'
    commit = project.commit({".github/gatecrew.toml": config})

    evidence = run_tests(workshop, repository, Span(base=commit, head=commit), commit)

    assert evidence.outcome == "failed"
    assert "stopped at the cap of 0.009766 GB of disk" in evidence.summary


def test_a_stopped_set_up_is_not_kept(project, workshop, repository):
    commit = project.commit({"a": ""})

    with pytest.raises(GatecrewError, match=r"Set-up was stopped .* of disk"):
        workshop.set_up(repository, commit, "truncate -s 12M /env/a")
    assert not list(workshop.folder.glob("installed/*"))


def test_what_passed_the_disk_cap_is_undone(project, workshop, repository):
    commit = project.commit({"a": "kept"})
    nothing = Installation(None, {})
    with workshop.worktree(repository) as worktree:
        worktree.show(commit)

        workshop.run("echo > a; truncate -s 12M b /cache/c", worktree, nothing, 60)

        assert worktree.snapshot() == repository.tree_of(commit)
        assert workshop.run("cat a", worktree, nothing, 60).output == "kept"
