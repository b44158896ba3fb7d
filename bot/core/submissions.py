"""What agents hand in. Each model is both the `submit` tool's schema and its validator."""

from collections.abc import Iterable, Sequence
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
Code = Annotated[str, StringConstraints(max_length=3000)]
Summary = Annotated[Prose, AfterValidator(_short)]


class NewFinding(Value):
    severity: Annotated[Severity, AnyCase]
    path: str = Field(description="The file, from the repository's root.")
    line: int | None = Field(
        ge=1, description="The number printed beside the line; null if no line is at fault."
    )
    quote: Code = Field(
        "",
        description="That line's exact text, without its number or sign. A blocking finding "
        "with a line needs it. With `replacement`, all the whole lines that it replaces.",
    )
    title: Title = Field(description="The fault, in one sentence.")
    body: Prose = Field(description="The input or state that triggers it, and what happens then.")
    remedy: Prose = Field(description="What would settle it.")
    replacement: Code | None = Field(
        None,
        description="Only if changing the quoted lines, ten at most, is the whole fix: their new "
        "text, with its indentation. It is offered as a one-click commit.",
    )


class Confirmation(Value):
    id: str
    status: Annotated[Literal["settled", "open", "withdrawn"], AnyCase]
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
        confirmed = (item.id for item in self.confirmations)
        problems = each_once("confirmations", confirmed, (finding.id for finding in earlier))
        known = {(finding.path, finding.title.casefold()): finding.id for finding in earlier}
        problems += [
            f"A new finding repeats {repeated}. Confirm {repeated} as open instead."
            for new in self.findings
            if (repeated := known.get((new.path, new.title.casefold())))
        ]
        settled = {item.id for item in self.confirmations if item.status == "settled"}
        problems += [
            f"{item.id} is not settled: its reproduction still fails. Keep it open or, if that "
            "test asks for the wrong thing, withdraw it and say why."
            for item in earlier
            if item.id in settled and any(shown.still_fails for shown in item.reproductions)
        ]
        problems += [
            f"{item.id} is not settled: no commit has come since it was last found open. Keep it "
            "open or, if it is mistaken, withdraw it and say why."
            for item in earlier
            if item.id in settled and any(x.blocks and x.stood_here for x in (item, *item.also))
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


class Verification(Value):
    """Hand in what you found. This ends your work."""

    outcome: Annotated[Literal["confirmed", "refuted", "older", "unsure"], AnyCase]
    summary: Summary = Field(description="Your evidence, with paths and lines, in a few sentences.")
    test: str | None = Field(None, description="The path of your new test file, if it shows it.")
    worked_before: bool = Field(
        False, description="With a test: whether it should pass on the base."
    )
    same_as: str | None = Field(
        None, description="If other findings are listed, the id of one that is this fault."
    )


class Proof(Value):
    requirement: str
    behaviour: Annotated[Literal["new", "kept", "untestable"], AnyCase]
    tests: tuple[str, ...] = Field(description="Ids of tests that passed, exactly as listed.")
    note: Prose = Field(description="What they assert that proves it, or why no test could.")


class Validation(Assessment):
    """Hand in your verdict. This ends your work."""

    proofs: tuple[Proof, ...] = Field(description="One for each requirement that you were given.")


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

    @property
    def obstacle(self) -> str | None:
        """What keeps the work from going on without a person."""
        return self.summary if self.status == "blocked" else None

    def contradictions(self, findings: Sequence[Finding], *, changed: bool) -> list[str]:
        answered = (item.id for item in self.answers)
        problems = each_once("answers", answered, (finding.id for finding in findings))
        only_disputes = bool(findings) and all(item.outcome == "disputed" for item in self.answers)
        if not changed and not only_disputes:
            problems.append("No file has changed. Make the change, or submit as blocked.")
        return problems


class Assumption(Value):
    claim: Prose = Field(description="What the task takes for granted about the existing code.")
    evidence: Prose = Field(description="Where you looked, and what you saw there.")
    outcome: Annotated[Literal["holds", "false"], AnyCase]


class Implementation(Work):
    """Hand in your work as the files now stand. This ends your work."""

    assumptions: tuple[Assumption, ...] = Field(
        (), description="Those you checked before a new task. One that is false stops the work."
    )

    @property
    def obstacle(self) -> str | None:
        false = [
            f"A false assumption: {item.claim}\n\n{item.evidence}"
            for item in self.assumptions
            if item.outcome == "false"
        ]
        return "\n\n".join([*false, self.summary]) if false else super().obstacle

    def contradictions(self, findings: Sequence[Finding], *, changed: bool) -> list[str]:
        problems = super().contradictions(findings, changed=changed)
        if not (findings or self.assumptions):
            problems.append("Check the task's assumptions against the code, and list them.")
        return problems


def each_once(field: str, given: Iterable[str], wanted: Iterable[str]) -> list[str]:
    if sorted(given) == (expected := sorted(wanted)):
        return []
    if not expected:
        return [f"`{field}` must be empty: you were given none."]
    return [f"`{field}` must hold exactly one entry for each of {', '.join(expected)}."]


def misquoted(finding: NewFinding, lines: Sequence[str]) -> str | None:
    """Spacing apart, a quotation must be on its line. Part of a long line is enough."""
    if not finding.line:
        return None
    there, place = lines[finding.line - 1], f"{finding.path}:{finding.line}"
    quoted = _bare(finding.quote.strip().partition("\n")[0])
    if quoted in _bare(there) and (quoted or not _bare(there)):
        return None
    if not quoted:
        return f"Give `quote` for {place}: the text of that line."
    elsewhere = [str(number) for number, text in enumerate(lines, 1) if quoted in _bare(text)]
    hint = (
        f"Your quote is on line {', '.join(elsewhere[:5])}."
        if elsewhere
        else (
            "Your quote is not in the file. For code that was removed, cite the line nearest to it."
        )
    )
    return f"{place} reads {there.strip()[:200]!r}. {hint}"


def _bare(text: str) -> str:
    return "".join(text.replace("␍", "").split())
