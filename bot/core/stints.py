"""One agent's stretch of work, as it is kept for people to look at."""

from collections.abc import Callable

from bot.core.delegation import Delegation, Inputs, Report
from bot.core.findings import Finding
from bot.core.journal import kept
from bot.core.values import Speaker, Value

MAX_CALLS = 200
MAX_RESULT = 400


class ToolCall(Value):
    name: str
    subject: str
    failed: bool
    result: str

    @classmethod
    def of(cls, name: str, subject: str, result: str, *, failed: bool) -> "ToolCall":
        return cls(
            name=kept(name, 100),
            subject=kept(subject, 200),
            failed=failed,
            result=kept(result, MAX_RESULT),
        )


class Stint(Value):
    """A pause ends one. The agent goes on in another, which has only its own calls and cost."""

    role: Speaker
    brief: str
    model: str
    effort: str
    objective: str
    inputs: dict[str, str]  # in words, by label
    output: str
    tools: tuple[str, ...]
    limits: dict[str, str]

    subject: str
    commit: str
    serves: str  # whose gate or work it is part of: a verifier serves the role that it challenges
    is_sizing: bool = False
    resumed: bool = False

    calls: tuple[ToolCall, ...] = ()
    calls_left_out: int = 0
    outcome: str = ""  # its own word, such as "approved"; or "failed" or "paused"
    summary: str = ""
    failure: str = ""

    def calling(self, call: ToolCall) -> "Stint":
        if len(self.calls) == MAX_CALLS:
            return self.but(calls_left_out=self.calls_left_out + 1)
        return self.but(calls=(*self.calls, call))

    def ended(self, report: Report) -> "Stint":
        if report.submission is None:
            outcome = "paused" if report.pause else "failed"
            return self.but(outcome=outcome, failure=kept(report.failure or ""))
        said = report.submission
        word = next(filter(None, map(said.get, ("verdict", "outcome", "status", "size"))), "done")
        summary = said.get("summary") or ""
        return self.but(outcome=str(word).lower(), summary=kept(str(summary)))


# Given the run's id. Each call replaces what the last one wrote of this agent.
Journal = Callable[[str, Stint], None]


def stint_for(delegation: Delegation, *, resumed: bool) -> Stint:
    inputs, limits = delegation.inputs, delegation.limits
    bounds = {
        "Turns": str(limits.turns),
        "Tokens a turn": str(limits.tokens_per_turn),
        "Spend cap": f"${limits.account.cap.usd:g} ({limits.account.cap.setting})",
        "May change only": ", ".join(limits.bounds.only or ()),
        "May not change": ", ".join(limits.bounds.forbidden),
        "Needs approval for": ", ".join(limits.protected),
    }
    return Stint(
        role=delegation.role,
        brief=delegation.brief,
        model=delegation.model,
        effort=delegation.effort,
        objective=kept(delegation.objective),
        inputs=_given(_described(inputs)),
        output=delegation.output,
        tools=delegation.tools,
        limits=_given(bounds),
        subject=inputs.subject,
        commit=inputs.span.head,
        serves=inputs.findings[0].role if delegation.role == "verifier" else delegation.role,
        is_sizing=limits.account.phase == "size",
        resumed=resumed,
    )


def _described(inputs: Inputs) -> dict[str, str]:
    """Names and places only: the diff and the documents are in the repository."""
    task, excerpt = inputs.task, inputs.excerpt
    return {
        "Request": inputs.request.title,
        "Commits": f"{inputs.span.base[:7]}..{inputs.span.head[:7]}",
        "Task": f"{task.id} {task.title}" if task else "",
        "Part": f"{excerpt.part} of {excerpt.parts}" if excerpt and excerpt.part else "",
        "Changed since": excerpt.since[:7] if excerpt and excerpt.since else "",
        "Change": excerpt.overview if excerpt else "",
        "Paths": ", ".join(inputs.paths or ()),
        "Documents": ", ".join(inputs.documents.values()),
        "Guides": ", ".join(inputs.guides),
        "Requirements": ", ".join(item.id for item in inputs.requirements),
        "Answers": "\n".join(inputs.answers),
        "Findings": _listed(inputs.findings),
        "Already caught": _listed(inputs.caught),
        "Tests": inputs.evidence.summary if inputs.evidence else "",
        "Conflicts": ", ".join(inputs.conflicts),
    }


def _listed(findings: tuple[Finding, ...]) -> str:
    return "\n".join(f"{item.id} {item.title}" for item in findings)


def _given(facts: dict[str, str]) -> dict[str, str]:
    return {label: kept(text, 1000) for label, text in facts.items() if text}
