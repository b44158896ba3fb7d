"""Having producers write their subjects or fix findings, and drafting their commits."""

from contextlib import suppress
from datetime import datetime
from functools import partial

from bot.agents.roles import producer
from bot.analysis.documents import guides
from bot.analysis.house_rules import read_house_rules
from bot.analysis.project import read_config
from bot.core import transitions
from bot.core.commands import Commands
from bot.core.delegation import Delegation, Report
from bot.core.errors import GatecrewError
from bot.core.evidence import Evidence
from bot.core.findings import Finding
from bot.core.gates import Gate
from bot.core.outbox import Commit, Draft
from bot.core.permission import ALWAYS_PROTECTED, bounds_for
from bot.core.run import Run
from bot.core.subjects import is_code, is_task, named
from bot.core.submissions import Work
from bot.core.text import inert, one_line
from bot.core.values import Span
from bot.flows.briefing import inputs_for
from bot.flows.commits import committed, drafted
from bot.flows.crew import Crew
from bot.flows.shift import Shift
from bot.flows.testing import evidence_of, prepare_sandbox


def produce(crew: Crew, run: Run, subjects: tuple[str, ...], gates: tuple[Gate, ...]) -> Run:
    findings = run.open_findings(*gates)
    delegations = crew.step(
        "set up", list[Delegation], lambda: _delegations(crew, run, subjects, findings)
    )
    reports = Shift(crew.bench).work(delegations)
    outcomes = [_outcome(*pair, findings) for pair in zip(subjects, reports, strict=True)]
    commits = [outcome for outcome in outcomes if isinstance(outcome, Commit)]
    failure = "\n\n".join(outcome for outcome in outcomes if isinstance(outcome, str)) or None
    if not commits:
        raise GatecrewError(failure)
    now = crew.now()
    if not (draft := crew.step("commit", Draft | None, lambda: drafted(crew, run, commits, now))):
        return transitions.disputed(run, subjects[0], commits[0].answers)
    if len(draft.commits) > 1 and not draft.needs_approval:
        draft = _tested_apart(crew, run, draft, commits)
    return run.but(outbox=draft.but(failure=failure))


def _delegations(
    crew: Crew, run: Run, subjects: tuple[str, ...], findings: tuple[Finding, ...]
) -> list[Delegation]:
    repository, role = crew.repository(run, run.at.base_tip), producer(subjects[0])
    config = read_config(repository, run.at.trusted)
    commands = prepare_sandbox(crew, run, repository) if is_code(subjects[0]) else Commands()
    changed = repository.changed_paths(run.at.span.base, run.at.span.head)
    # An agent reads its guides on the branch, where the change could have reworded them.
    found = tuple(path for path in guides(repository, run.at.trusted) if path not in changed)
    rulebook = read_house_rules(repository, run.at.base_tip)
    rules = rulebook.concerning([*changed, *(path for task in run.tasks for path in task.files)])
    return [
        role.delegate(
            inputs_for(run, subject).but(
                findings=findings, commands=commands, guides=found, rules=rules
            ),
            crew.model(config, role.name),
            crew.account(config, run, role.name, subject),
            can_run=not crew.bench.workshop.sandbox.unavailable,
            bounds=bounds_for(run, subject, subjects),
            protected=(*ALWAYS_PROTECTED, *config.flow.protected),
        )
        for subject in subjects
    ]


def _outcome(subject: str, report: Report, findings: tuple[Finding, ...]) -> Commit | str:
    """The commit to make, or why there is none."""
    role, where = producer(subject), f"On {named(subject)}: " if is_task(subject) else ""
    if not report.edits:
        return f"{where}{report.failure}"
    work = role.output.model_validate(report.submission)
    assert isinstance(work, Work)
    if work.obstacle:
        return f"{where}The {role.name} cannot go on without a person.\n\n{work.obstacle}"
    return Commit(
        subject=subject,
        edits=report.edits,
        message=commit_message(subject, work, findings),
        title=work.title,
        summary=work.summary,
        answers=work.answers,
    )


def commit_message(subject: str, work: Work, findings: tuple[Finding, ...]) -> str:
    titles = {finding.id: finding.title for finding in findings}
    tags = [subject] if is_task(subject) else []
    tags += [answer.id for answer in work.answers if answer.outcome == "fixed"]
    answers = "\n".join(
        f"{answer.id} ({answer.outcome}): {titles[answer.id]}\n    {one_line(answer.note)}"
        for answer in work.answers
    )
    title = f"{work.title} ({', '.join(tags)})" if tags else work.title
    return inert("\n\n".join(filter(None, [title, work.summary, answers])) + "\n")


def _tested_apart(crew: Crew, run: Run, draft: Draft, unmerged: list[Commit]) -> Draft:
    """So that a failure goes back to the task that caused it, and not to its neighbour."""
    own = {commit.subject: commit for commit in unmerged}
    commits = []
    for commit in draft.commits:
        alone = partial(_failure_of, crew, run, own[commit.subject], draft.made_at)
        commits.append(commit.but(failed_alone=crew.step("tests", Evidence | None, alone)))
    return draft.but(commits=tuple(commits))


def _failure_of(crew: Crew, run: Run, commit: Commit, made_at: datetime) -> Evidence | None:
    span = Span(base=commit.edits.parent, head=committed(crew, run, commit, made_at).id)
    # The merged result's run will meet the same error, once the work is safely pushed.
    with suppress(GatecrewError):
        if (evidence := evidence_of(crew, run, span)).outcome == "failed":
            return evidence
    return None
