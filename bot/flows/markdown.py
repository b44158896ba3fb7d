"""Comments, descriptions and the check's page. Others' text enters only through `core.text`."""

import re
from collections.abc import Mapping, Sequence

from bot.core.check import standing
from bot.core.events import FEATURE_LABEL, FIX_LABEL, FULL_LABEL
from bot.core.findings import in_order
from bot.core.outbox import Draft
from bot.core.people import Response
from bot.core.run import Cause, Run
from bot.core.subjects import SPEC
from bot.core.text import code_span, dollars, escape, escape_line
from bot.core.twins import as_one
from bot.core.wording import (
    files_read,
    question_for,
)
from bot.flows import finding_text, gate_tables, score_card
from bot.flows.paging import MAX_BYTES, joined

ADVISORY = "Gatecrew is in advisory mode here, so its check never blocks a merge."

_DISPUTES: tuple[Cause, ...] = ("deadlock", "approval")
NEXT_STEPS: dict[Cause, str] = {
    "draft": "Mark it ready, or comment `/gatecrew review`, to have it reviewed.",
    "stranger": "Someone with write access can comment `/gatecrew review` to start it.",
    "cancelled": (
        f"To go on, comment `/gatecrew retry`. A feature needs its issue open and labelled "
        f"`{FEATURE_LABEL}`; without that, `/gatecrew review` takes its pull request over."
    ),
    "questions": "The next comment here by someone with write access is taken as the answer.",
    "split": (f"Open an issue for each piece. To build it whole, add the label `{FULL_LABEL}`."),
    "approval": (
        "Comment `/gatecrew approve` to go on. To change it first, edit it on the branch, or "
        "comment `/gatecrew retry` followed by what you want."
    ),
    "permission": (
        "Comment `/gatecrew approve` to have it pushed, or `/gatecrew retry`, followed by any "
        "guidance, to have it done again without."
    ),
    "deadlock": (
        "Push a fix of your own, or comment `/gatecrew retry` to allow two more cycles. "
        "To overrule a finding, comment `/gatecrew dismiss`, its id and your reason."
    ),
    "ci": "The work goes on when they end. To wait afresh, comment `/gatecrew retry`.",
    "no_evidence": "Mend that and comment `/gatecrew retry`, or test the change yourself.",
    "fault": "Comment `/gatecrew retry`, followed by any guidance, to go on from here.",
    "budget": "Once the cap allows, comment `/gatecrew retry`. The work goes on where it stopped.",
    "outage": "Comment `/gatecrew retry`, and the work goes on where it stopped.",
}


def marker(run: Run, *what: object) -> str:
    return f"<!-- gatecrew {' '.join(map(str, (run.id, *what)))} -->"


def pull_body(run: Run, draft: Draft) -> str:
    documents = f"Its spec, design and tasks go in {code_span(run.folder)}." if run.is_full else ""
    return joined(
        f"Closes #{run.issue}.",
        escape(draft.commits[0].summary),
        f"Written by Gatecrew's agents. The `Gatecrew` check shows every gate. {documents}".strip(),
    )


def with_score(run: Run, spend: Mapping[str, float], body: str) -> str:
    """The pull request's body with its score brought up to date, and people's words untouched."""
    start, end = marker(run, "score"), marker(run, "end of score")
    before, *after = re.split(f"{start}(?:(?!{start}).)*?{end}", body, maxsplit=1, flags=re.DOTALL)
    room = MAX_BYTES - len("".join([before, *after]).encode())
    card = joined(*score_card.paragraphs(run, spend), room=room)
    section = f"{start}\n\n{card or 'This commit has no Quality Score yet.'}\n\n{end}"
    return "".join([before, "" if after else "\n\n", section, *after])


def status(run: Run, usd: float) -> str:
    where = f" · #{run.pull}" if run.pull else ""
    return joined(
        f"**{standing(run).title}**{where} · {dollars(usd)} so far",
        _course(run),
        _edit_warning(run) if run.position and run.at.issue_edited else "",
        gate_tables.in_brief(run),
        _what_next(run),
    )


def _course(run: Run) -> str:
    names = {"quick": "Quick path", "full": "Full flow"}
    if not run.course or run.course.size not in names:
        return ""
    return f"**{names[run.course.size]}.** {escape_line(run.course.reason)}"


def _edit_warning(run: Run) -> str:
    if SPEC in run.parts and run.is_full:
        how = f"edit {code_span(run.document(SPEC))} on the branch"
    else:
        how = f"close any pull request for it, and put the `{FEATURE_LABEL}` label on again"
    return (
        "⚠️ **The issue has been edited since it was labelled.** The work follows the text as it "
        f"was then. To change the scope, {how}."
    )


def check_page(runs: Sequence[tuple[Run, Mapping[str, float]]]) -> str:
    paragraphs = (paragraph for run, spend in runs for paragraph in _run_page(run, spend))
    return joined(*paragraphs) or "Nothing is left to do here."


def call_for_help(run: Run) -> str:
    assert run.wait
    where = f" on #{run.pull}" if run.issue and run.pull else ""
    return joined(
        f"{_addressed(run)}Gatecrew has stopped{where}.",
        _what_next(run),
        *(map(finding_text.both_positions, run.blockers) if run.wait.cause in _DISPUTES else ()),
    )


def response(said: Response) -> str:
    return f"@{said.to.by} {escape(said.text)}"


def refusal(run: Run) -> str:
    return f"{_addressed(run)}{escape_line(run.declined or '')}"


def _addressed(run: Run) -> str:
    return f"@{run.asked_by} " if run.asked_by else ""


def _run_page(run: Run, spend: Mapping[str, float]) -> tuple[str, ...]:
    read = [files_read(run.coverage)] if run.coverage else []
    still_open = in_order(run.open_findings(*run.gates))
    return (
        f"### #{run.pull}: {standing(run).title}",
        " · ".join([*read, f"{dollars(sum(spend.values()))} spent"]),
        ADVISORY if run.position and run.at.advisory else "",
        _what_next(run),
        gate_tables.in_full(run),
        *score_card.paragraphs(run, spend),
        *(text for finding in still_open for text in finding_text.under_a_rule(finding)),
        *finding_text.closed([item for item in as_one(run.findings) if not item.open]),
        *(finding_text.files_not_read(run.coverage) if run.coverage else ()),
    )


def _what_next(run: Run) -> str:
    if run.closed and run.finished:
        return ""
    if run.closed:
        return f"To start again, put the `{FEATURE_LABEL}` label on an open issue."
    if run.override and run.is_overridden:
        return (
            f"**Overridden by {code_span(run.override.by)}**, for this commit only: "
            f"{escape_line(run.override.reason)}\n\nTo have it judged, comment `/gatecrew review`."
        )
    if run.wait:
        items = (f"{n}. {escape_line(item)}" for n, item in enumerate(question_for(run), 1))
        return joined(escape(run.wait.reason), "\n".join(items), NEXT_STEPS[run.wait.cause])
    return {
        "success": "Every gate has passed. Merging is up to you.",
        "failure": how_to_fix(run),
    }.get(standing(run).state, "There is nothing for you to do yet.")


def how_to_fix(run: Run) -> str:
    if run.at.unpushable:
        return "Push a fix to have it reviewed again."
    if run.may_push:
        return ""
    return (
        f"Push a fix, or have one pushed: comment `/gatecrew fix` or add the label `{FIX_LABEL}`. "
        "If a finding is wrong, reply in its thread."
    )
