"""Laying a change that was read earlier upon another base, to tell what is really new in it."""

from collections.abc import Collection
from datetime import UTC, datetime

from bot.core.delegation import Edits
from bot.core.errors import GatecrewError
from bot.core.values import Span
from bot.workspace.checkout import LOCAL_AUTHOR
from bot.workspace.merges import merged
from bot.workspace.repository import Repository


def replayed(repository: Repository, earlier: Span, base: str) -> str:
    """The tree of `base` with the earlier change made to it, but for files where it conflicts."""
    if earlier.base == base:
        return repository.tree_of(earlier.head)
    # With this parent, git takes the earlier base as the merge base, whatever the real history.
    edits = Edits(parent=earlier.base, tree=repository.tree_of(base))
    onto = repository.commit(edits, "", LOCAL_AUTHOR, datetime.fromtimestamp(0, UTC))
    tree, conflicts = merged(repository, onto, earlier.head)
    return overlaid(repository, tree, base, conflicts)


def overlaid(repository: Repository, tree: str, source: str, paths: Collection[str]) -> str:
    """The tree, with those paths as `source` has them, or lacks them."""
    if not paths:
        return tree
    if any("\\" in path for path in paths):
        raise GatecrewError("A name that is not UTF-8 cannot be given back to git.")
    entries = {entry.path: entry for entry in repository.entries(source, recursive=True)}
    return repository.with_entries(tree, {path: entries.get(path) for path in paths})
