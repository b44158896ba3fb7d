"""Objections to a well-formed submission, from holding it against the repository."""

from bot.agents.bench import Desk
from bot.agents.tools.base import lines_of
from bot.core.diff import as_text, decode
from bot.core.submissions import Assessment, NewFinding, Work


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


def to_work(work: Work, desk: Desk) -> list[str]:
    changed = desk.repository.changed_paths(desk.edits.parent, desk.tree)
    objections = work.contradictions(desk.inputs.findings, changed=bool(changed))
    if work.status == "done":
        objections += [
            f"You may not change {path}. Put it back, and say in the summary what it needs."
            for path in changed
            if path.startswith(desk.limits.protected_paths)
        ]
    return objections
