"""Objections to a well-formed submission, from holding it against the repository."""

from bot.agents.bench import Desk
from bot.agents.tools.base import lines_of
from bot.analysis.documents import papers_at
from bot.core.diff import as_text, decode
from bot.core.sizing import Sizing
from bot.core.submissions import Assessment, NewFinding, Validation, Work, each_once


def to_assessment(assessment: Assessment, desk: Desk) -> list[str]:
    misplaced = (_misplaced(finding, desk) for finding in assessment.findings)
    return [*assessment.contradictions(desk.inputs.findings), *filter(None, misplaced)]


def _misplaced(finding: NewFinding, desk: Desk) -> str | None:
    span, repository, path = desk.inputs.span, desk.repository, finding.path
    if path.startswith(("/", ":")) or ".." in path.split("/") or "\0" in path:
        return f"Give {path!r} as a path from the repository's root."
    entry = repository.entry(span.head, path) or repository.entry(span.base, path)
    if not entry:
        if path in repository.changed_paths(span.base, span.head):
            return None  # a name that is not UTF-8, cited as it was shown
        return f"There is no file {path}. For a missing file, cite the code that needs it."
    content = repository.content(entry) if entry.kind == "blob" else b"one line"
    length = len(lines_of(as_text(content) or decode(content)))
    if finding.line and finding.line > length:
        return f"{path} has no line {finding.line}: it ends at line {length}."
    return None


def to_validation(validation: Validation, desk: Desk) -> list[str]:
    """A test counts only if the harness saw it pass."""
    inputs = desk.inputs
    passed = {test.id for test in inputs.evidence.passed} if inputs.evidence else set()
    proved = (proof.requirement for proof in validation.proofs)
    return [
        *to_assessment(validation, desk),
        *each_once("proofs", proved, (item.id for item in inputs.requirements)),
        *(
            f"No test named {name} passed in this run. Find its id with list_tests."
            for proof in validation.proofs
            for name in proof.tests
            if name not in passed
        ),
    ]


def to_sizing(sizing: Sizing, desk: Desk) -> list[str]:
    return sizing.contradictions(has_asked=bool(desk.inputs.questions))


def to_work(work: Work, desk: Desk) -> list[str]:
    if work.obstacle:
        return []  # nothing of it is kept
    changed = desk.repository.changed_paths(desk.edits.parent, desk.tree)
    return work.contradictions(desk.inputs.findings, changed=bool(changed)) + [
        f"You may not change {path}. Put it back, and say in the summary what it needs."
        for path in changed
        if not desk.limits.bounds.allow(path)
    ]


def to_document(work: Work, desk: Desk) -> list[str]:
    subject, documents = desk.inputs.subject, desk.inputs.documents
    if (objections := to_work(work, desk)) or work.obstacle or subject not in documents:
        return objections
    problems = papers_at(desk.repository, desk.tree, documents).problems[subject]
    return [f"Correct {documents[subject]}.", *problems] if problems else []
