"""What agents hand in. Each model is both the `submit` tool's schema and its validator."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from bot.core.findings import Finding, Severity
from bot.core.text import one_line
from bot.core.values import Value

MAX_SUMMARY_LINES = 10


def _short(summary: str) -> str:
    if len(summary.splitlines()) > MAX_SUMMARY_LINES:
        raise ValueError(f"at most {MAX_SUMMARY_LINES} lines")
    return summary


AnyCase = BeforeValidator(lambda word: word.lower() if isinstance(word, str) else word)
Prose = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=3000)]
Title = Annotated[Prose, StringConstraints(max_length=150), AfterValidator(one_line)]
Summary = Annotated[Prose, AfterValidator(_short)]


class NewFinding(Value):
    severity: Annotated[Severity, AnyCase]
    path: str = Field(description="The file, from the repository's root.")
    line: int | None = Field(
        ge=1, description="The number printed beside the line; null if no line is at fault."
    )
    title: Title = Field(description="The fault, in one sentence.")
    body: Prose = Field(description="The input or state that triggers it, and what happens then.")
    remedy: Prose = Field(description="What would settle it.")


class Confirmation(Value):
    id: str
    status: Annotated[Literal["settled", "open"], AnyCase]
    note: Prose = Field(description="What you saw in the code that settles it, or still does not.")


class Assessment(Value):
    """Hand in your verdict. This ends your work."""

    verdict: Annotated[Literal["approved", "changes_requested", "incomplete"], AnyCase]
    summary: Summary = Field(description="What you checked and concluded, in ten lines at most.")
    findings: tuple[NewFinding, ...] = Field((), description="New findings only.")
    confirmations: tuple[Confirmation, ...] = Field(
        (), description="One for each earlier finding that you were asked to confirm."
    )

    def contradictions(self, earlier: Sequence[Finding]) -> list[str]:
        """Why this cannot stand as an answer, given the role's findings that are still open."""
        problems = _each_once("confirmations", self.confirmations, earlier)
        known = {(finding.path, finding.title.casefold()): finding.id for finding in earlier}
        problems += [
            f"A new finding repeats {repeated}. Confirm {repeated} as open instead."
            for new in self.findings
            if (repeated := known.get((new.path, new.title.casefold())))
        ]
        held = {item.id for item in self.confirmations if item.status == "open"}
        blocked = any(new.severity == "blocking" for new in self.findings) or any(
            finding.blocks and finding.id in held for finding in earlier
        )
        if blocked and self.verdict == "approved":
            problems.append("The verdict cannot be approved while a blocking finding is open.")
        if not blocked and self.verdict == "changes_requested":
            problems.append("changes_requested needs a blocking finding. Name one, or approve.")
        return problems


class Answer(Value):
    id: str
    outcome: Annotated[Literal["fixed", "disputed"], AnyCase]
    note: Prose = Field(description="What you changed, or why the finding is mistaken.")


class Work(Value):
    """Hand in your work as the files now stand. This ends your work."""

    status: Annotated[Literal["done", "blocked"], AnyCase]
    title: Title = Field(description="A commit subject: imperative, under 70 characters.")
    summary: Summary = Field(
        description="What changed and why, in ten lines at most. If blocked, what is needed."
    )
    answers: tuple[Answer, ...] = Field((), description="One for each finding that you were given.")

    def contradictions(self, findings: Sequence[Finding], *, changed: bool) -> list[str]:
        if self.status == "blocked":
            return []
        problems = _each_once("answers", self.answers, findings)
        only_disputes = bool(findings) and all(item.outcome == "disputed" for item in self.answers)
        if not changed and not only_disputes:
            problems.append("No file has changed. Make the change, or submit as blocked.")
        return problems


def _each_once(
    field: str, items: Sequence[Confirmation | Answer], findings: Sequence[Finding]
) -> list[str]:
    expected = sorted(finding.id for finding in findings)
    if sorted(item.id for item in items) == expected:
        return []
    if not expected:
        return [f"`{field}` must be empty: you were given no findings."]
    return [f"`{field}` must hold exactly one entry for each of {', '.join(expected)}."]
