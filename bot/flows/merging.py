"""Bringing the base branch into Gatecrew's own, when the two have come to conflict."""

from datetime import datetime

from bot.agents.roles import MERGER
from bot.analysis.project import read_config
from bot.core.delegation import Delegation, Edits
from bot.core.errors import GatecrewError
from bot.core.outbox import Commit, Draft
from bot.core.permission import ALWAYS_PROTECTED, bounds_for
from bot.core.run import Run
from bot.core.subjects import CHANGE
from bot.core.submissions import Work
from bot.core.text import code_span, inert
from bot.flows.briefing import inputs_for
from bot.flows.commits import committed, screened
from bot.flows.crew import Crew
from bot.flows.shift import Shift
from bot.flows.testing import prepare_sandbox
from bot.workspace.merges import merged


def merge(crew: Crew, run: Run) -> Run:
    """The result passes the gates like any commit, and the judges read its conflicts whole."""
    if not all(map(bounds_for(run, CHANGE, ()).allow, run.at.conflicts)):
        raise _for_a_person(run, "The developer may not change all of those.")
    delegation = crew.step("set up", Delegation, lambda: _delegation(crew, run))
    (report,) = Shift(crew.bench).work([delegation])
    if report.failure or not report.edits:
        raise _for_a_person(run, str(report.failure))
    work = Work.model_validate(report.submission)
    if work.obstacle:
        raise _for_a_person(run, f"The developer cannot resolve that.\n\n{work.obstacle}")
    message = inert(f"Merge {run.at.base_branch} into {run.at.branch}\n\n{work.summary}\n")
    commit = Commit(subject=CHANGE, edits=report.edits, message=message, merges=run.at.base_tip)
    now = crew.now()
    return run.but(
        outbox=crew.step("commit", Draft, lambda: _draft(crew, run, delegation, commit, now))
    )


def _delegation(crew: Crew, run: Run) -> Delegation:
    repository, head = crew.repository(run, run.at.base_tip), run.at.span.head
    config = read_config(repository, run.at.trusted)
    tree, conflicts = merged(repository, head, run.at.base_tip)
    inputs = inputs_for(run).but(
        span=run.at.span.but(base=run.at.base_tip),
        start=Edits(parent=head, tree=tree, patches=(repository.patch(head, tree),)),
        conflicts=tuple(conflicts),
        commands=prepare_sandbox(crew, run, repository),
    )
    return MERGER.delegate(
        inputs,
        crew.model(config, MERGER.name),
        crew.account(config, run, MERGER.name, "merge"),
        can_run=not crew.bench.workshop.sandbox.unavailable,
        bounds=bounds_for(run, CHANGE, ()),
        protected=(*ALWAYS_PROTECTED, *config.flow.protected),
    )


def _draft(crew: Crew, run: Run, delegation: Delegation, commit: Commit, now: datetime) -> Draft:
    """What the base brings needs no approval. What the developer chose may."""
    repository, inputs = crew.repository(run, run.at.base_tip), delegation.inputs
    assert inputs.start
    edited = repository.changed_paths(*map(repository.rebuild, (inputs.start, commit.edits)))
    commit = commit.but(paths=tuple(sorted({*edited, *inputs.conflicts})))
    return screened(crew, run, Draft(commits=(committed(crew, run, commit, now),), made_at=now))


def _for_a_person(run: Run, why: str) -> GatecrewError:
    paths = ", ".join(map(code_span, run.at.conflicts[:20]))
    return GatecrewError(
        f"The branch conflicts with {code_span(run.at.base_branch)} in {paths}. {why}\n\n"
        "Merge it in yourself and push, and the work goes on from there."
    )
