"""Tools that only read, and only from git's objects."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from bot.agents.bench import Desk
from bot.agents.tools.base import Output, RepositoryPath, Tool, existing_file, lines_of
from bot.core.diff import as_text, decode
from bot.core.errors import GatecrewError
from bot.workspace.process import GitError

MAX_CHARACTERS = 40_000
MAX_LINE = 2_000
MAX_MATCHES = 250
SECONDS = 60


def _first(lines: Sequence[str], advice: str, most: int = 2_000, width: int = MAX_LINE) -> Output:
    """As many lines as fit, and always word of what did not."""
    shown, room = [], MAX_CHARACTERS
    for text in lines[:most]:
        if len(text) > width:
            text = f"{text[:width]} [line cut short]"
        if (room := room - len(text)) < 0:
            break
        shown.append(text.removesuffix("\r"))
    if left := len(lines) - len(shown):
        shown.append(f"[{left} more lines. {advice}]")
    return Output("\n".join(shown) or "[empty]")


def _git_lines(desk: Desk, *args: str) -> list[str]:
    return lines_of(decode(desk.repository.git(*args, timeout=SECONDS)))


Version = Annotated[
    Literal["current", "base"], Field(description="`base` is the files before the change.")
]


def _tree(desk: Desk, version: Version) -> str:
    return desk.inputs.span.base if version == "base" else desk.tree


class ReadFile(Tool):
    """Read a file, or part of a long one, with line numbers."""

    name = "read_file"
    path: RepositoryPath
    start_line: int = Field(1, ge=1)
    end_line: int | None = Field(None, ge=1)
    version: Version = "current"

    def use(self, desk: Desk) -> Output:
        entry = existing_file(desk, _tree(desk, self.version), self.path)
        content = desk.repository.content(entry)
        if entry.is_symlink:
            return Output(f"[a symlink to {decode(content)}]")
        if (whole := as_text(content)) is None:
            return Output(f"[a binary file of {len(content)} bytes]")
        lines = lines_of(whole)
        if self.start_line > max(len(lines), 1):
            raise GatecrewError(f"{self.path} has {len(lines)} lines.")
        wanted = enumerate(lines[self.start_line - 1 : self.end_line], self.start_line)
        return _first([f"{number:>4}\t{text}" for number, text in wanted], "Set start_line.")


class Search(Tool):
    """Find the lines that match a pattern, in every text file or under one path."""

    name = "search"
    pattern: str = Field(description="A Perl-style regular expression. `(?i)` ignores case.")
    path: RepositoryPath = Field(".", description="A file, a folder, or a glob such as `*.py`.")
    context: int = Field(0, ge=0, le=20, description="Lines to show around each match.")
    version: Version = "current"

    def use(self, desk: Desk) -> Output:
        tree = _tree(desk, self.version)
        grep = ("grep", "-nIP", f"-C{self.context}", "-e", self.pattern, tree, "--", self.path)
        try:
            found = _git_lines(desk, *grep)
        except GitError as error:
            if error.status != 1:
                raise
            return Output(f"[no match for {self.pattern}]")
        matches = [match.removeprefix(f"{tree}:") for match in found]
        return _first(matches, "Narrow the pattern or the path.", MAX_MATCHES, width=300)


class ListFiles(Tool):
    """List the files under a folder. If there are many, lists only what is directly inside it."""

    name = "list_files"
    path: RepositoryPath = "."

    def use(self, desk: Desk) -> Output:
        tree, inside = desk.tree, f"{self.path}/"
        entries = desk.repository.entries(tree, inside, recursive=True)
        if len(entries) > 300:
            entries = desk.repository.entries(tree, inside)
        if not entries:
            raise GatecrewError(f"There is no folder {self.path}.")
        return _first([entry.label for entry in entries], "Use search.")


class ShowDiff(Tool):
    """Show the whole change to one file, from the base to the files as they now stand."""

    name = "show_diff"
    path: RepositoryPath

    def use(self, desk: Desk) -> Output:
        change = desk.diff().by_path.get(self.path)
        if not change:
            return Output("[not changed]")
        return _first(lines_of(change.numbered()), "Use read_file.")


class History(Tool):
    """List the latest commits that touched a file or folder."""

    name = "git_log"
    path: RepositoryPath = "."

    def use(self, desk: Desk) -> Output:
        log = ("log", "-30", "--format=%h %as %s", desk.inputs.span.head, "--", self.path)
        return _first(_git_lines(desk, "--literal-pathspecs", *log), "Narrow the path.")


class Blame(Tool):
    """Show which commit last changed each of these lines."""

    name = "git_blame"
    path: RepositoryPath
    start_line: int = Field(ge=1)
    end_line: int = Field(ge=1)

    def use(self, desk: Desk) -> Output:
        lines = f"-L{self.start_line},{self.end_line}"
        blame = ("blame", "--date=short", lines, desk.inputs.span.head, "--", self.path)
        return _first(_git_lines(desk, *blame), "Ask for fewer.")


class ListTests(Tool):
    """List the tests that passed in Gatecrew's run, each with how it fared on the old code."""

    name = "list_tests"
    containing: str = Field("", description="Only those whose id holds this text, in any case.")

    def use(self, desk: Desk) -> Output:
        passed = desk.inputs.evidence.passed if desk.inputs.evidence else ()
        wanted = (test for test in passed if self.containing.lower() in test.id.lower())
        return _first([test.description for test in wanted], "Set `containing`.", MAX_MATCHES)
