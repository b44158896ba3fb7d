"""Research: a supervisor gets a report written, and the critic checks it."""

from bot.agents.bench import Bench
from bot.agents.loop import run_agent
from bot.agents.research_roles import CRITIC, SUPERVISOR, WRITER
from bot.agents.team import Team
from bot.core.delegation import Delegation, Note, Report
from bot.core.inquiry import Inquiry
from bot.core.research import Research, latest_report, notes_from
from bot.core.research_forms import Closing, Contribution
from bot.flows.research_text import as_markdown, as_text

__all__ = ["Research", "as_markdown", "as_text", "research"]


def research(bench: Bench, inquiry: Inquiry) -> Research:
    """It starts agents, so it is never called inside a step."""
    state = _supervise(bench, inquiry)
    if not state.report:
        return state
    state = _check(bench, inquiry, state)
    while state.needs_revision:
        state = _revise(bench, inquiry, state)
    return state


def _supervise(bench: Bench, inquiry: Inquiry) -> Research:
    team = Team(bench.durable, inquiry)
    ended = run_agent(bench, SUPERVISOR.consult(inquiry), team.answer)
    errands = tuple(team.errands.values())
    state = Research(
        topic=inquiry.text,
        head=inquiry.span.head,
        delegations=errands,
        closing=Closing.model_validate(ended.submission).summary if ended.submission else "",
        # A report that is paid for is worth checking, even if the supervisor then failed.
        report=latest_report(errands),
    )
    if state.report:
        return state
    return state.but(reason=ended.failure or "The supervisor finished without a report.")


def _check(bench: Bench, inquiry: Inquiry, state: Research, *more: Note) -> Research:
    delegation = CRITIC.consult(inquiry, _draft(state), *more, findings=state.findings)
    return state.judged(_run(bench, delegation))


def _revise(bench: Bench, inquiry: Inquiry, state: Research) -> Research:
    sources = notes_from([errand for errand in state.delegations if errand.role != "writer"])
    delegation = WRITER.consult(inquiry, *sources, _draft(state), findings=state.findings)
    ended = _run(bench, delegation.but(objective="Settle the critic's findings on the report."))
    if not ended.submission:
        return state.but(reason=ended.failure)
    work = Contribution.model_validate(ended.submission)
    answer = Note(author="the writer, on your findings", text=work.summary)
    return _check(bench, inquiry, state.but(report=work.text, cycles=state.cycles + 1), answer)


def _draft(state: Research) -> Note:
    assert state.report
    return Note(author="the writer: the report", text=state.report)


def _run(bench: Bench, delegation: Delegation) -> Report:
    return bench.durable.parallel([delegation])[0]
