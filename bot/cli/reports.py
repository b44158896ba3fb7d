"""A local run's result, as text, JSON or SARIF."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Literal
from urllib.parse import quote

from rich.text import Text

from bot.core.budget import Spend
from bot.core.check import standing
from bot.core.findings import Finding, in_order
from bot.core.run import Run
from bot.core.secrets import redacted_json
from bot.core.subjects import CHANGE, producer_of
from bot.core.text import dollars, printable
from bot.core.trace import final_score, traces
from bot.core.twins import as_one
from bot.core.values import Json
from bot.core.wording import capitalised, files_read, score_in_brief, tally, who

Verdict = Literal["approved", "changes_requested", "incomplete"]
EXIT_STATUS: dict[Verdict, int] = {"approved": 0, "changes_requested": 1, "incomplete": 2}
_HEADINGS = {
    "approved": ("Approved", "bold green"),
    "changes_requested": ("Not approved", "bold red"),
    "incomplete": ("No verdict", "bold yellow"),
}
_COLOURS = {"green": "green", "amber": "yellow", "red": "red", "not measured": "dim"}


@dataclass(frozen=True)
class Result:
    run: Run
    paths: list[str]
    spend: Spend
    phases: dict[str, float]
    left_out: dict[str, str] = field(default_factory=dict)

    @property
    def skipped(self) -> dict[str, str]:
        return (self.run.coverage.skipped if self.run.coverage else {}) | self.left_out

    @property
    def verdict(self) -> Verdict:
        state = standing(self.run).state
        if state == "failure" or (self.run.wait and self.run.wait.cause == "deadlock"):
            return "changes_requested"
        return "approved" if state == "success" else "incomplete"

    @property
    def findings(self) -> list[Finding]:
        return in_order(self.run.open_findings(*self.run.gates))

    @property
    def reason(self) -> str | None:
        return self.run.wait.reason if self.run.wait else None

    @property
    def fully_read(self) -> bool:
        judges = (self.run.gate(CHANGE, role) for role in ("critic", "reviewer"))
        return all(map(self.run.verdict_on, judges))


def finding_text(finding: Finding) -> Text:
    details = [finding.body, f"To settle it: {finding.remedy}"]
    details += [f"Also from {who(twin.role)}: {twin.title} {twin.body}" for twin in finding.also]
    for shown in finding.reproductions:
        test, failure = (
            textwrap.indent(t.rstrip(), "    ") for t in (shown.probe.text, shown.on_head.output)
        )
        details += [f"Reproduced by {shown.probe.path}:", test, "It fails with:", failure]
    if finding.challenge and not finding.reproductions:
        details.append(finding.challenge)
    if finding.answer:
        details.append(f"The {producer_of(finding.subject)}: {finding.answer}")
    if finding.reply:
        details.append(f"{capitalised(who(finding.role))}: {finding.reply}")
    return Text.assemble(
        (finding.severity.title(), "bold red" if finding.severity == "blocking" else "yellow"),
        (printable(f" {finding.id} {finding.place}"), "bold"),
        printable(f" {finding.title}\n"),
        textwrap.indent(printable("\n".join(details)), "    "),
        "\n",
    )


def conclusion(result: Result) -> Text:
    run = result.run
    heading, style = _HEADINGS[result.verdict]
    facts = [run.at.span.head[:7], dollars(result.spend.cost_usd)]
    if run.coverage and (run.kind == "review" or result.fully_read):
        facts.insert(1, files_read(run.coverage))
    return Text.assemble(
        (": ".join(filter(None, (heading, tally(result.findings)))), style),
        *(f" · {fact}" for fact in facts),
    )


def as_text(result: Result) -> Text:
    return Text("\n").join(
        [
            *map(finding_text, result.findings),
            *(Text(printable(f"Skipped {path}: {why}")) for path, why in result.skipped.items()),
            *_score_lines(result),
            conclusion(result),
        ]
    )


def _score_lines(result: Result) -> Iterator[Text]:
    if not (score := final_score(result.run)):
        return
    yield Text(f"Quality Score: {score_in_brief(score)}", "bold")
    for axis in score.axes:
        colour = (f"{axis.colour:<14}", _COLOURS[axis.colour])
        yield Text.assemble(f"    {axis.name:<17}", colour, printable(axis.facts))
    for trace in traces(result.run):
        commits = " ".join(commit[:7] for commit in trace.commits)
        steps = (
            trace.requirement.id,
            ", ".join(trace.tasks),
            commits,
            ", ".join(trace.tests) or trace.gap,
        )
        yield Text(printable(f"    {' → '.join(steps)}"))
    phases = (f"{phase} {dollars(usd)}" for phase, usd in result.phases.items())
    yield Text(f"    Spend: {', '.join(phases)}")


def as_json(result: Result) -> Json:
    report = {
        "verdict": result.verdict,
        "reason": result.reason,
        "base": result.run.at.span.base,
        "head": result.run.at.span.head,
        "findings": list(map(_described, result.findings)),
        "withdrawn": [_described(item) for item in as_one(result.run.findings) if item.withdrawn],
        "files": list(_accounted(result)),
        "usage": usage(result.spend),
    }
    return dict(redacted_json(report))


def usage(spend: Spend) -> Json:
    return dict(spend.but(cost_usd=round(spend.cost_usd, 6)))


def _described(finding: Finding) -> Json:
    fields = {"id", "severity", "role", "path", "line", "title", "body", "remedy"}
    shown = next(iter(finding.reproductions), None)
    return finding.model_dump(include=fields) | {
        "also": [twin.model_dump(include=fields - {"id"}) for twin in finding.also],
        "challenge": finding.challenge or None,
        "reproduction": shown
        and {
            "path": shown.probe.path,
            "test": shown.probe.text,
            "failure": shown.on_head.output,
            "on_base": shown.on_base.outcome,
        },
    }


def _accounted(result: Result) -> Iterator[Json]:
    coverage, skipped = result.run.coverage, result.skipped
    unread = {*(coverage.unread if coverage else result.paths)}
    reduced = coverage.reduced if coverage else ()
    for path in (*result.paths, *result.left_out):
        if path in skipped:
            yield {"path": path, "status": "skipped", "reason": skipped[path]}
        elif path in unread:
            yield {"path": path, "status": "unread", "reason": "not judged by both roles"}
        else:
            how = ", as the packages and sources that changed" if path in reduced else ""
            yield {"path": path, "status": "reviewed", "reason": f"read by both roles{how}"}


def as_sarif(result: Result) -> Json:
    rules = [
        {"id": "critic", "shortDescription": {"text": "The change does what was asked"}},
        {"id": "reviewer", "shortDescription": {"text": "The change is well made"}},
        {"id": "static", "shortDescription": {"text": "Static analysis finds nothing new"}},
    ]
    invocation: Json = {"executionSuccessful": result.verdict != "incomplete"}
    if result.reason:
        invocation["toolExecutionNotifications"] = [
            {"level": "error", "message": {"text": result.reason}}
        ]
    run = {
        "tool": {"driver": {"name": "Gatecrew", "version": version("gatecrew"), "rules": rules}},
        "invocations": [invocation],
        "results": list(map(_sarif_result, result.findings)),
    }
    return {"version": "2.1.0", "runs": [redacted_json(run)]}


def _sarif_result(finding: Finding) -> Json:
    location: Json = {"artifactLocation": {"uri": quote(finding.path or "")}}
    if finding.line:
        location["region"] = {"startLine": finding.line}
    text = f"{finding.title}\n\n{finding.body}\n\nTo settle it: {finding.remedy}"
    return {
        "ruleId": finding.role,
        "level": "error" if finding.severity == "blocking" else "note",
        # SARIF reads `[text](target)` as a link, even in plain text.
        "message": {"text": text.replace("](", "] (")},
        "locations": [{"physicalLocation": location}],
        "properties": {"id": finding.id},
    }
