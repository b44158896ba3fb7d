"""Having the harness install a project's dependencies and run its tests."""

from bot.analysis.project import read_commands
from bot.analysis.testing import run_tests
from bot.core import verdicts
from bot.core.commands import Commands
from bot.core.evidence import Evidence
from bot.core.run import Run
from bot.core.values import Span
from bot.flows.crew import Crew
from bot.workspace.repository import Repository


def prepare_sandbox(crew: Crew, run: Run, repository: Repository) -> Commands:
    """Done before any model is called, so that a failure to install costs nothing."""
    workshop = crew.bench.workshop
    if workshop.sandbox.unavailable:
        return Commands()
    trusted = crew.trusted_tree(run)
    commands = read_commands(repository, trusted)
    if commands.setup:
        crew.bench.progress("harness", "installing dependencies")
        workshop.set_up(repository, trusted, commands.setup)
    return commands


def gather_evidence(crew: Crew, run: Run, subject: str) -> Run:
    """Tasks that were merged together share one run."""
    evidence = run.evidence_for(subject) or crew.step(
        "tests", Evidence, lambda: evidence_of(crew, run, run.span_of(subject))
    )
    return verdicts.tested(run, subject, evidence)


def evidence_of(crew: Crew, run: Run, span: Span) -> Evidence:
    crew.bench.progress("harness", "running the tests")
    repository = crew.repository(run, span.base)
    trusted = crew.trusted_tree(run)
    return run_tests(crew.bench.workshop, repository, span, trusted)
