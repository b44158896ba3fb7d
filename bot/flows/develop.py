"""Having the developer implement a request or fix findings, and getting the commit out."""

from datetime import datetime

from bot.agents.loop import run_agent
from bot.agents.roles import DEVELOPER
from bot.analysis.project import read_commands
from bot.analysis.testing import run_tests
from bot.core import transitions
from bot.core.commands import Commands
from bot.core.delegation import Delegation, Edits, Inputs
from bot.core.errors import GatecrewError
from bot.core.evidence import Evidence
from bot.core.findings import Finding
from bot.core.run import Draft, Gate, Run
from bot.core.submissions import Work
from bot.core.text import inert, one_line
from bot.flows.crew import Crew
from bot.workspace.repository import Repository


def develop(crew: Crew, run: Run, gates: tuple[Gate, ...]) -> Run:
    findings = run.open_findings(*gates)
    delegation = crew.step("set up", Delegation, lambda: _set_up(crew, run, findings))
    report = run_agent(crew.bench, delegation)
    if not report.edits:
        raise GatecrewError(report.failure)
    work, edits, now = Work.model_validate(report.submission), report.edits, crew.now()
    if work.status == "blocked":
        raise GatecrewError(f"The developer cannot go on without a person.\n\n{work.summary}")
    message = commit_message(work, findings)
    draft = crew.step("commit", Draft | None, lambda: _commit(crew, work, edits, message, now))
    if not draft:
        return transitions.disputed(run, work)
    if run.kind == "feature":
        draft = draft.but(evidence=_evidence(crew, run, draft))
    return run.but(outbox=draft)


def push(crew: Crew, run: Run, draft: Draft) -> Run:
    def deliver() -> int | None:
        _holding(crew, run, draft)
        return crew.publisher.push(run, draft)

    return transitions.pushed(run, draft, crew.step("push", int | None, deliver))


def run_own_tests(crew: Crew, run: Run) -> Run:
    return transitions.tested(run, _evidence(crew, run, None))


def commit_message(work: Work, findings: tuple[Finding, ...]) -> str:
    if not findings:
        return inert(f"{work.title}\n\n{work.summary}\n")
    titles = {finding.id: finding.title for finding in findings}
    fixed = ", ".join(answer.id for answer in work.answers if answer.outcome == "fixed")
    answers = [
        f"{answer.id} ({answer.outcome}): {titles[answer.id]}\n    {one_line(answer.note)}"
        for answer in work.answers
    ]
    subject = f"{work.title} ({fixed})" if fixed else work.title
    return inert("\n".join([subject, "", work.summary, "", *answers, ""]))


def _set_up(crew: Crew, run: Run, findings: tuple[Finding, ...]) -> Delegation:
    """Dependencies are installed first, so that a failure to do so costs nothing."""
    span, trusted, workshop = run.at.span, run.at.trusted, crew.bench.workshop
    repository = crew.bench.source(span.head, trusted)
    models = crew.models(repository, trusted)
    can_run = not workshop.sandbox.unavailable
    commands = read_commands(repository, trusted) if can_run else Commands()
    if commands.setup:
        crew.bench.progress("harness", "installing dependencies")
        workshop.set_up(repository, trusted, commands.setup)
    return DEVELOPER.delegate(
        "Settle these findings." if findings else "Implement the task, with tests.",
        Inputs(
            request=run.request, span=span, trusted=trusted, findings=findings, commands=commands
        ),
        models["developer"],
        crew.account(run, "developer"),
        can_run,
    )


def _commit(crew: Crew, work: Work, edits: Edits, message: str, now: datetime) -> Draft | None:
    repository = crew.bench.source(edits.parent)
    if repository.rebuild(edits) == repository.tree_of(edits.parent):
        return None
    commit = repository.commit(edits, message, crew.publisher.author, now)
    return Draft(commit=commit, edits=edits, message=message, made_at=now, work=work)


def _holding(crew: Crew, run: Run, draft: Draft | None) -> Repository:
    """A repository with the run's commits, and the draft's, which may have been made elsewhere."""
    repository = crew.bench.source(run.at.span.head, run.at.trusted)
    if draft and repository.lacks(draft.commit):
        repository.commit(draft.edits, draft.message, crew.publisher.author, draft.made_at)
    return repository


def _evidence(crew: Crew, run: Run, draft: Draft | None) -> Evidence:
    def collect() -> Evidence:
        crew.bench.progress("harness", "running the tests")
        span = run.at.span.but(head=draft.commit) if draft else run.at.span
        return run_tests(crew.bench.workshop, _holding(crew, run, draft), span, run.at.trusted)

    return crew.step("tests", Evidence, collect)
