"""Objections to a well-formed submission, from holding it against the repository."""

import re

from bot.agents.bench import Desk
from bot.agents.tools.base import lines_of
from bot.analysis.documents import papers_at
from bot.core.diff import as_text, decode
from bot.core.sizing import Sizing
from bot.core.subjects import is_code
from bot.core.submissions import (
    Assessment,
    NewFinding,
    Validation,
    Verification,
    Work,
    each_once,
    misquoted,
)

MAX_TEST_BYTES = 6_000
_CONFLICT = re.compile(rb"^(<{7}|>{7}) [0-9a-f]{40}", re.MULTILINE)


def to_assessment(assessment: Assessment, desk: Desk) -> list[str]:
    misplaced = (_misplaced(finding, desk) for finding in assessment.findings)
    return [*assessment.contradictions(desk.inputs.findings), *filter(None, misplaced)]


def to_rebuttal(rebuttal: Assessment, desk: Desk) -> list[str]:
    if rebuttal.verdict == "incomplete":
        return ["If you cannot decide on a finding, hold it as open."]
    if any(new.severity == "minor" or new.replacement is not None for new in rebuttal.findings):
        return ["Raise here only what must block, and give it no `replacement`."]
    return to_assessment(rebuttal, desk)


def to_dispute(answer: Assessment, desk: Desk) -> list[str]:
    return ["Raise no new finding here."] if answer.findings else to_rebuttal(answer, desk)


def to_verification(verification: Verification, desk: Desk) -> list[str]:
    problems, known = [], [finding.id for finding in desk.inputs.caught]
    if verification.same_as and verification.same_as not in known:
        problems.append(f"`same_as` must be null, or one of those listed: {', '.join(known)}.")
    if (path := verification.test) and verification.outcome != "refuted":
        repository, head = desk.repository, desk.inputs.span.head
        is_written = path in repository.changed_paths(head, desk.tree)
        if not is_written or repository.entry(head, path):
            problems.append(f"{path} is not a new file of yours. Write one, or set `test` to null.")
        elif len(repository.read(desk.tree, path) or b"") > MAX_TEST_BYTES:
            problems.append(f"People will read {path}. Cut it to {MAX_TEST_BYTES} bytes.")
    return problems


def _misplaced(finding: NewFinding, desk: Desk) -> str | None:
    span, repository, path = desk.inputs.span, desk.repository, finding.path
    if path.startswith(("/", ":")) or ".." in path.split("/") or "\0" in path:
        return f"Give {path!r} as a path from the repository's root."
    entry = repository.entry(span.head, path) or repository.entry(span.base, path)
    if not entry:
        if path in repository.changed_paths(span.base, span.head):
            return None  # a name that is not UTF-8, cited as it was shown
        return f"There is no file {path}. For a missing file, cite the code that needs it."
    if entry.kind != "blob":
        return None if finding.line in (None, 1) else f"{path} has no lines: set `line` to null."
    content = repository.content(entry)
    lines = lines_of(as_text(content) or decode(content))
    if finding.line and finding.line > len(lines):
        return f"{path} has no line {finding.line}: it ends at line {len(lines)}."
    needs_quote = finding.severity == "blocking" and is_code(desk.inputs.subject)
    return misquoted(finding, lines) if finding.quote or needs_quote else None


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
    return work.contradictions(desk.inputs.findings, changed=bool(changed)) + _beyond(changed, desk)


def to_merge(work: Work, desk: Desk) -> list[str]:
    if work.obstacle:
        return []
    assert desk.inputs.start
    repository, tree = desk.repository, desk.tree
    return _beyond(repository.changed_paths(repository.rebuild(desk.inputs.start), tree), desk) + [
        f"{path} still has conflict markers."
        for path in desk.inputs.conflicts
        if _CONFLICT.search(repository.read(tree, path) or b"")
    ]


def _beyond(changed: list[str], desk: Desk) -> list[str]:
    return [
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
