"""A clone's config, and its set-up and tests, run as a feature would run them."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from bot.analysis.inference import Plan
from bot.analysis.project import read_config, read_plan
from bot.analysis.testing import run_tests
from bot.cli.doctor.attempts import attempt, checked
from bot.cli.doctor.host import working_sandbox
from bot.cli.doctor.model import configured_model_checks
from bot.cli.settings import Settings
from bot.cli.terminal import Terminal
from bot.core.checkup import Check, skipped
from bot.core.checkup.project import judge_set_up, judge_source, judge_tests
from bot.core.config import CONFIG_PATH, RepositoryConfig
from bot.core.errors import GatecrewError
from bot.core.registries import Endpoint
from bot.core.values import Span
from bot.workspace.checkout import Checkout
from bot.workspace.repository import Repository
from bot.workspace.sandbox import Job, Sandbox
from bot.workspace.supervision import Outcome
from bot.workspace.workshop import Workshop

_RUN = ("Set-up", "Tests")


@dataclass(frozen=True)
class _Project:
    repository: Repository
    commit: str
    config: RepositoryConfig
    plan: Plan
    source: Check


@dataclass
class _Watched:
    """A sandbox that keeps the hosts that were refused, even to a command that went on."""

    sandbox: Sandbox
    refused: set[Endpoint] = field(default_factory=set)

    @property
    def unavailable(self) -> str | None:
        return self.sandbox.unavailable

    def run(self, job: Job) -> Outcome:
        doing = "Installing dependencies" if job.setting_up else "Running the tests"
        with Terminal(stderr=True).status(doing):
            outcome = self.sandbox.run(job)
        self.refused |= outcome.refused
        return outcome


def project_checks(settings: Settings, folder: Path | None) -> Iterator[Check]:
    if not folder:
        text = "To check a clone's config and run its tests in the sandbox, add `--repo DIR`."
        yield Check("Config", "skipped", text)
        return
    # Nothing is kept, so set-up runs afresh and a server's workspaces are left alone.
    with tempfile.TemporaryDirectory(prefix="gatecrew-", ignore_cleanup_errors=True) as scratch:
        project = yield from attempt("Config", lambda: _read(folder, Path(scratch)))
        if not project:
            yield from skipped(_RUN, "the repository's config")
            return
        yield project.source
        yield from checked("Models", lambda: _models(settings, project.config))
        yield from _run(settings, project, Path(scratch))


def _read(folder: Path, scratch: Path) -> _Project:
    checkout = Checkout(folder)
    repository = checkout.borrow(scratch / "borrowed.git")
    work, branch = checkout.snapshot(repository).commit, _default_branch(checkout)
    trusted = checkout.resolve(branch)
    on_branch, in_tree = (repository.read(commit, CONFIG_PATH) for commit in (trusted, work))
    commit = trusted if on_branch == in_tree else work
    checkout.require_every_file(trusted)
    place = f"On {branch}"
    try:
        read_config(repository, trusted)  # the one that the App reads, whatever is being tried
        place = place if commit == trusted else "In the working tree"
        config, plan = read_config(repository, commit), read_plan(repository, commit)
    except GatecrewError as error:
        raise GatecrewError(f"{place}: {error}") from None
    return _Project(repository, commit, config, plan, judge_source(branch, on_branch, in_tree))


def _default_branch(checkout: Checkout) -> str:
    try:
        return checkout.default_branch()
    except GatecrewError:
        raise GatecrewError(
            "This clone names no default branch. Run `git remote set-head origin --auto` in it."
        ) from None


def _models(settings: Settings, config: RepositoryConfig) -> list[Check]:
    if config.models:
        settings.policy.models_under(config)  # refuses one that has no price
    return configured_model_checks(settings, config.models)


def _run(settings: Settings, project: _Project, scratch: Path) -> Iterator[Check]:
    try:
        sandbox = _Watched(working_sandbox(settings))
    except (GatecrewError, OSError):
        yield from skipped(_RUN, "the sandbox")
        return
    workshop, plan = Workshop(sandbox, scratch), project.plan
    repository, commit = project.repository, project.commit
    if not (yield from attempt("Set-up", lambda: workshop.set_up(repository, commit, plan.setup))):
        yield from skipped(["Tests"], "set-up to succeed")
        return
    yield judge_set_up(plan.setup, sandbox.refused)
    span = Span(base=commit, head=commit)
    yield from checked(
        "Tests", lambda: [judge_tests(plan.test, run_tests(workshop, repository, span, commit))]
    )
