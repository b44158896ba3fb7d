"""Reading how commits were merged."""

from bot.workspace.process import GitError, line
from bot.workspace.repository import Repository


def first_parent_line(repository: Repository, base: str, head: str) -> list[str]:
    """From the last commit that `base` has, to `head`. Only `head`, if `base` has that too."""
    log = repository.git("rev-list", "--first-parent", "--parents", head, f"^{base}")
    parents = [parent for row in line(log).splitlines() for parent in row.split()[1:2]]
    return [*reversed(parents), head]


def merged_tree(repository: Repository, ours: str, theirs: str) -> str | None:
    """None if the two do not merge cleanly."""
    try:
        return line(repository.git("merge-tree", "--write-tree", ours, theirs))
    except GitError:
        return None
