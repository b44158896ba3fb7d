"""Tools that change files. Each gives a new git tree; only `run` ever has them on disk."""

from pydantic import Field

from bot.agents.bench import Desk
from bot.agents.tools.base import Output, RepositoryPath, Tool, existing_file
from bot.core.diff import BINARY, encoding_of
from bot.core.errors import GatecrewError
from bot.core.text_file import TextFile
from bot.workspace.repository import Entry

COMMAND_SECONDS = 600


class EditFile(Tool):
    """Replace one passage of a file. Its other bytes, line ends and mode are kept."""

    name = "edit_file"
    path: RepositoryPath
    old_text: str = Field(
        min_length=1, description="Exact text, without line numbers, that occurs once in the file."
    )
    new_text: str

    def use(self, desk: Desk) -> Output:
        tree = desk.tree
        entry = _regular_file(desk, tree, self.path)
        file = TextFile(desk.repository.content(entry))
        if (times := file.count(self.old_text)) != 1:
            advice = "Include more of the lines around it." if times else "Read the file again."
            raise GatecrewError(f"old_text occurs {times} times in {self.path}. {advice}")
        content = file.edited(self.old_text, self.new_text)
        edited = desk.repository.with_file(tree, self.path, content, entry.mode)
        return Output(f"Edited {self.path}.", edited)


class WriteFile(Tool):
    """Create a file, with any folders that it needs, or replace a whole one.

    A replaced file keeps its encoding, line ends and mode, and gains no final newline.
    """

    name = "write_file"
    path: RepositoryPath
    content: str

    def use(self, desk: Desk) -> Output:
        tree, repository = desk.tree, desk.repository
        if not repository.entry(tree, self.path):
            created = repository.with_file(tree, self.path, self.content.encode())
            return Output(f"Created {self.path}.", created)
        entry = _regular_file(desk, tree, self.path)
        old = repository.content(entry)
        content = TextFile(b"" if encoding_of(old) == BINARY else old).rewritten(self.content)
        replaced = repository.with_file(tree, self.path, content, entry.mode)
        return Output(f"Replaced {self.path}.", replaced)


class DeleteFile(Tool):
    """Delete a file."""

    name = "delete_file"
    path: RepositoryPath

    def use(self, desk: Desk) -> Output:
        tree = desk.tree
        existing_file(desk, tree, self.path)
        return Output(f"Deleted {self.path}.", desk.repository.without_file(tree, self.path))


class RunCommand(Tool):
    """Run a command with `sh` in /work, the repository's root, for ten minutes at most.

    The project's dependencies are installed and read-only. There is no network and no .git.
    Files that it writes under /work become part of your change, unless git ignores them.
    /tmp starts empty for each command. One that passes the disk cap has its writes undone.
    """

    name = "run"
    command: str

    def use(self, desk: Desk) -> Output:
        before = desk.tree
        desk.worktree.show(before)
        outcome = desk.bench.workshop.run(
            self.command, desk.worktree, desk.installation, COMMAND_SECONDS
        )
        after = desk.worktree.snapshot()
        lines = [outcome.output.rstrip()]
        if outcome.status is not None:
            lines.append(f"[exit status {outcome.status}]")
        if after != before:
            changed = desk.repository.changed_paths(before, after)
            lines.append(f"[{len(changed)} changed by this command: {', '.join(changed[:20])}]")
        return Output("\n".join(lines).lstrip("\n"), after)


def _regular_file(desk: Desk, tree: str, path: str) -> Entry:
    entry = existing_file(desk, tree, path)
    if entry.is_symlink:
        raise GatecrewError(f"{path} is a symlink. Edit its target, or delete it first.")
    return entry
