"""Running a test that claims to show a fault. The harness, not its author, says what happened."""

import posixpath

from bot.analysis.inference import Plan, holds_tests
from bot.analysis.project import read_plan
from bot.analysis.qa import probes
from bot.analysis.qa.files import Folder, Tree, name_in
from bot.analysis.qa.runs import Runs
from bot.analysis.qa.suite import Suite
from bot.core.config import CONFIG_PATH
from bot.core.errors import GatecrewError
from bot.core.reproduction import Attempt, Probe
from bot.workspace.repository import Repository
from bot.workspace.workshop import Workshop

PROBE_SECONDS = 300


def attempt(
    workshop: Workshop, repository: Repository, revision: str, trusted: str, probe: Probe
) -> Attempt:
    """Run the probe on a clean export, with the trusted commit's commands and no network."""
    try:
        return _attempt(workshop, repository, revision, trusted, probe)
    except (GatecrewError, OSError) as error:
        return probes.unclear(str(error))


def _attempt(
    workshop: Workshop, repository: Repository, revision: str, trusted: str, probe: Probe
) -> Attempt:
    if reason := workshop.sandbox.unavailable:
        raise GatecrewError(reason)
    clean = Tree(repository, revision)
    probe = probe.but(path=_place(probe.path, clean))
    content = probe.text.encode(errors="replace")
    tree = Tree(repository, repository.with_file(clean.id, probe.path, content))
    plan = read_plan(repository, trusted).among(list(clean))
    suite = _suite_for(probe.path, plan, workshop)
    installation = workshop.set_up(repository, trusted, plan.setup)
    runs = Runs(workshop, repository, installation, suite, plan.build, PROBE_SECONDS)
    command = suite.alone(name_in(suite.folder, probe.path), Folder(suite.folder, tree))
    results, _ = runs.once(tree, command, in_full=True)
    if results.stop:
        return probes.unclear(f"The test was {results.stop}.")
    if not probes.needs_a_control(probe, suite, results):
        return probes.judge(probe, results)
    # pytest is told the file's name, and would run nothing at all if it were missing.
    if probe.path.endswith(".py"):
        without = repository.with_file(clean.id, probe.path, b"")
    else:
        without = repository.without_file(clean.id, probe.path)
    control, _ = runs.once(Tree(repository, without), command, in_full=True)
    return probes.judge_by_difference(probe, tree, results, control)


def _place(name: str, tree: Tree) -> str:
    """It may take the place of a file of tests, since a fix can adopt it, but of nothing else."""
    path = posixpath.normpath(name)
    if not path.isprintable() or {"", ".", "..", ".git"} & set(path.lower().split("/")):
        raise GatecrewError("The test's path must be that of a file inside the repository.")
    if path in tree and not (holds_tests(path) and posixpath.basename(path) != "Cargo.toml"):
        raise GatecrewError(f"{path} exists. Put the test in a new file.")
    return path


def _suite_for(path: str, plan: Plan, workshop: Workshop) -> Suite:
    reaching = [suite for suite in plan.suites if suite.reaches(path)]
    if not reaching:
        raise GatecrewError(
            f"No command is known that runs {path}. Put it beside the project's own tests, "
            f"or set `commands.test` in {CONFIG_PATH}."
        )
    suite = max(reaching, key=lambda suite: len(suite.folder))
    if suite.toolchain and not workshop.works(suite.toolchain.probe):
        raise GatecrewError(suite.toolchain.missing)
    return suite
