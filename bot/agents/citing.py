"""Holding a text's citations against the repository."""

from bot.agents.bench import Desk
from bot.agents.tools.base import lines_of
from bot.core.citations import Citation, Commit, citations_in
from bot.core.diff import as_text

MAX_CITATIONS = 100


def miscited(desk: Desk, *texts: str) -> list[str]:
    """An objection to each citation that leads nowhere."""
    cited = {label: each for text in texts for label, each in citations_in(text).items()}
    if len(cited) > MAX_CITATIONS:
        return [f"Cite at most {MAX_CITATIONS} places."]
    faults = {label: _fault(citation, desk) for label, citation in cited.items()}
    return [f"Correct or remove [{label}]: {fault}." for label, fault in faults.items() if fault]


def _fault(citation: Citation, desk: Desk) -> str | None:
    repository, head = desk.repository, desk.inputs.span.head
    if isinstance(citation, Commit):
        is_known = repository.is_ancestor(citation.id, head)
        return None if is_known else "no such commit is in this history"
    path = citation.path
    if {"", ".", ".."} & set(path.split("/")):
        return "give the path from the repository's root"
    if (content := repository.read(head, path)) is None:
        return "there is no such file. Brackets hold one citation, and code goes in backticks"
    count = len(lines_of(as_text(content) or ""))
    if not 1 <= citation.first <= citation.last <= count:
        return f"give lines in order, from 1 to {count}" if count else "it has no lines of text"
    return None
