"""Reading how commits were merged."""

from bot.workspace.process import GitError, line
from bot.workspace.repository import Repository

_CONFLICTS = 1  # merge-tree's exit status


def first_parent_line(repository: Repository, base: str, head: str) -> list[str]:
    """From the last commit that `base` has, to `head`. Only `head`, if `base` has that too."""
    log = repository.git("rev-list", "--first-parent", "--parents", head, f"^{base}")
    parents = [parent for row in line(log).splitlines() for parent in row.split()[1:2]]
    return [*reversed(parents), head]


def merged(repository: Repository, ours: str, theirs: str) -> tuple[str, list[str]]:
    """The tree that merging the two gives, and the paths where they conflict."""
    merge = ("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs)
    try:
        output = line(repository.git(*merge))
    except GitError as error:
        if error.status != _CONFLICTS:
            raise
        output = error.output
    tree, *conflicts = filter(None, output.split("\0"))
    return tree, conflicts
