"""Where to look beyond a diff: what the change may have broken, left behind or relied on."""

from collections.abc import Sequence
from itertools import chain

from bot.analysis.leads.clues import clues_of
from bot.analysis.leads.history import partners, read_history
from bot.analysis.leads.kin import Kin
from bot.analysis.leads.ranking import best_leads
from bot.analysis.leads.search import Index
from bot.analysis.leads.shelf import read_pages
from bot.core.diff import FileChange
from bot.core.leads import Lead
from bot.core.values import Span
from bot.workspace.repository import Repository


def find_leads(
    repository: Repository, span: Span, groups: Sequence[Sequence[FileChange]], limit: int = 36
) -> list[tuple[Lead, ...]]:
    """For each group of changed files, at most `limit` leads, the best first."""
    files = list(chain.from_iterable(groups))
    if not files or limit <= 0:
        return [() for _ in groups]
    pages = read_pages(repository, span.head, {file.path for file in files})
    history = read_history(repository, span.base)
    kin = Kin(pages)
    clues = {
        file.path: [*clues_of(file, pages.get(file.path), len(files)), *kin.siblings(file)]
        for file in files
    }
    index = Index(pages, chain.from_iterable(clues.values()))

    def leads_of(group: Sequence[FileChange]) -> tuple[Lead, ...]:
        hints = list(index.hints([clue for file in group for clue in clues[file.path]]))
        for file in group:
            hints += [*kin.namesakes(file), *partners(file, history)]
        return best_leads(hints, group, pages, limit)

    return [leads_of(group) for group in groups]
