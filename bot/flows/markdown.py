"""Everything that Gatecrew writes on GitHub. Others' text enters only through `core.text`."""

from collections.abc import Collection, Sequence

from bot.core.check import standing
from bot.core.events import FEATURE_LABEL, FIX_LABEL
from bot.core.findings import Finding, in_order
from bot.core.run import Cause, Draft, Round, Run
from bot.core.text import code_span, dollars, escape, escape_line
from bot.core.wording import cycles_used, files_read, gate_state, round_verdict

MAX_BYTES = 60_000  # under GitHub's limit on every body

_NEXT_STEPS: dict[Cause, str] = {
    "draft": "Mark it ready, or comment `/gatecrew review`, to have it reviewed.",
    "stranger": "Someone with write access can comment `/gatecrew review` to start it.",
    "cancelled": (
        f"To go on, put the `{FEATURE_LABEL}` label on the open issue again. To take its pull "
        "request over, comment `/gatecrew review` there."
    ),
    "deadlock": "Push a fix of your own, or comment `/gatecrew retry` to allow two more cycles.",
    "no_evidence": "Mend that and comment `/gatecrew retry`, or test the change yourself.",
    "fault": "Comment `/gatecrew retry` to go on from here.",
}


def marker(run: Run, *what: object) -> str:
    return f"<!-- gatecrew {' '.join(map(str, (run.id, *what)))} -->"


def pull_body(run: Run, draft: Draft) -> str:
    return _joined(
        f"Closes #{run.issue}.",
        escape(draft.work.summary),
        "Written by Gatecrew's developer agent. The `Gatecrew` check shows every gate.",
    )


def line_comment(run: Run, finding: Finding) -> str:
    return f"{marker(run, 'finding', finding.id)}\n{_in_full(finding)}"


def review_body(run: Run, round_: Round, on_lines: Collection[Finding], usd: float) -> str:
    """Lists every new finding, and spells out those that could not be put on their lines."""
    cycles = max((run.gate(role) for role in round_.assessments), key=lambda gate: gate.cycles)
    facts = [
        f"**{round_verdict(run, round_)}**",
        " and ".join(round_.assessments),
        *([f"cycle {cycles_used(cycles)}"] if cycles.cycles else []),
        code_span(round_.span.head[:7]),
        *([] if round_.failure else [files_read(round_.coverage)]),
        f"{dollars(usd)} so far",
    ]
    new = in_order(run.newest_findings)
    return _joined(
        " · ".join(facts),
        "\n".join(f"{number}. {_headline(finding)}" for number, finding in enumerate(new, 1)),
        "\n".join(f"- {_confirmation(finding)}" for finding in run.reconsidered(round_)),
        *(
            f"**{role.title()}:** {escape_line(said.summary)}"
            for role, said in round_.assessments.items()
        ),
        _how_to_fix(run) if run.blockers else "",
        *(f"---\n\n{_in_full(finding)}" for finding in new if finding not in on_lines),
    )


def status(run: Run, usd: float) -> str:
    where = f" · #{run.pull}" if run.pull else ""
    return _joined(
        f"**{standing(run).title}**{where} · {dollars(usd)} so far",
        _gates(run),
        _what_next(run),
    )


def check_page(runs: Sequence[tuple[Run, float]]) -> str:
    paragraphs = (paragraph for run, usd in runs for paragraph in _run_page(run, usd))
    return _joined(*paragraphs) or "Nothing is left to do here."


def call_for_help(run: Run) -> str:
    assert run.wait
    where = f" on #{run.pull}" if run.issue and run.pull else ""
    return _joined(
        f"{_addressed(run)}Gatecrew has stopped{where}.",
        _what_next(run),
        *(map(_both_positions, run.blockers) if run.wait.cause == "deadlock" else ()),
    )


def refusal(run: Run) -> str:
    return f"{_addressed(run)}{escape_line(run.declined or '')}"


def _addressed(run: Run) -> str:
    return f"@{run.asked_by} " if run.asked_by else ""


def _run_page(run: Run, usd: float) -> tuple[str, ...]:
    skipped = run.coverage.skipped if run.coverage else {}
    still_open = in_order(finding for finding in run.findings if finding.open)
    return (
        f"### #{run.pull}: {standing(run).title}",
        _gates(run),
        " · ".join(
            [*([files_read(run.coverage)] if run.coverage else []), f"{dollars(usd)} spent"]
        ),
        _what_next(run),
        *(f"---\n\n{_in_full(finding)}" for finding in still_open),
        "\n".join(f"- Settled: {_headline(item)}" for item in run.findings if not item.open),
        "\n".join(f"- Skipped {code_span(path)}: {why}" for path, why in skipped.items()),
    )


def _gates(run: Run) -> str:
    rows = [
        f"| {gate.validator.title()} | {escape_line(gate_state(run, gate))} | {cycles_used(gate)} |"
        for gate in run.gates
    ]
    return "\n".join(["| Gate | Result | Fix cycles |", "|---|---|---|", *rows])


def _what_next(run: Run) -> str:
    if run.closed and run.finished:
        return ""
    if run.closed:
        return f"To start again, put the `{FEATURE_LABEL}` label on an open issue."
    if run.wait:
        return f"{escape(run.wait.reason)}\n\n{_NEXT_STEPS[run.wait.cause]}"
    return {
        "success": "Every gate has passed. Merging is up to you.",
        "failure": _how_to_fix(run),
    }.get(standing(run).state, "There is nothing for you to do yet.")


def _how_to_fix(run: Run) -> str:
    if run.at.unpushable:
        return "Push a fix to have it reviewed again."
    if run.may_push:
        return ""
    return (
        f"Push a fix, or have one pushed: comment `/gatecrew fix` or add the label `{FIX_LABEL}`."
    )


def _headline(finding: Finding) -> str:
    severity, place = finding.severity.title(), code_span(finding.place)
    return f"**{severity}** `{finding.id}` {place} {escape_line(finding.title)}"


def _in_full(finding: Finding) -> str:
    remedy = escape(f"**To settle it:**\n{finding.remedy}")
    return "\n\n".join([_headline(finding), escape(finding.body), remedy])


def _confirmation(finding: Finding) -> str:
    state = "Still open" if finding.open else "Settled"
    return f"**{state}** `{finding.id}` {escape_line(f'{finding.title} → {finding.reply}')}"


def _both_positions(finding: Finding) -> str:
    who = "The test run" if finding.role == "tests" else f"The {finding.role}"
    return "\n\n".join(
        [
            f"---\n\n{_headline(finding)}",
            f"**{who}:**",
            escape(finding.reply or finding.body),
            "**The developer:**",
            escape(finding.answer) or "Had no cycle left to answer this.",
        ]
    )


def _joined(*paragraphs: str) -> str:
    """Whole paragraphs only, since half of a code block would let its text out as markup."""
    kept, room = [], MAX_BYTES
    for paragraph in filter(None, paragraphs):
        if (room := room - len(paragraph.encode()) - 2) < 0:
            kept.append("The rest is left out, as GitHub takes no more.")
            break
        kept.append(paragraph)
    return "\n\n".join(kept)
