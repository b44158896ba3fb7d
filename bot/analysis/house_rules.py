"""Finding a team's instructions for agents, always in a commit that the change cannot edit."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from posixpath import dirname, join

from bot.analysis import instructions
from bot.core.diff import decode, plain_text
from bot.core.house_rules import MAX_RULE_CHARACTERS, Page, Rulebook, Scope
from bot.core.paths import is_borrowed
from bot.workspace.repository import Repository

MAX_FILE_BYTES = 1_000_000
MAX_IMPORT_DEPTH = 5
_MOST_LINKS = 10
_RULE_FILE = re.compile(
    r"""(?P<folder>.*?/)?? ( (AGENTS|REVIEW|(\.claude/)?CLAUDE)\.md )
      | \.github/copilot-instructions\.md
      | (?P<by_globs>\.github/instructions/.*\.instructions\.md)""",
    re.VERBOSE,
)
_RULE_FOLDER = re.compile(r"(.*/)?\.claude|\.github(/instructions)?")


def is_house_rule(path: str) -> bool:
    return bool(_RULE_FILE.fullmatch(path)) and not is_borrowed(path)


def read_house_rules(repository: Repository, base_tip: str) -> Rulebook:
    commit = _Commit(repository, base_tip)
    found = {name: path for name in commit.rule_files() if (path := commit.resolve(name))}
    texts = commit.texts(found.values())
    pages: dict[tuple[str, Scope], Page] = {}
    for name, path in found.items():
        scope, text = _scoped(name, texts[path])
        if scope:
            pages[path, scope] = _page(path, scope, text)
    newest = list(pages.values())
    for _ in range(MAX_IMPORT_DEPTH):
        wanted = [each for each in _imported(commit, newest) if each not in pages]
        texts = commit.texts(path for path, _ in wanted)
        newest = [_page(path, scope, texts[path]) for path, scope in dict.fromkeys(wanted)]
        pages |= {(page.path, page.scope): page for page in newest}
    kept = tuple(page for page in pages.values() if not _only_points(commit, page))
    waypoints = commit.visited - {page.path for page in kept}
    return Rulebook(pages=kept, waypoints=tuple(sorted(waypoints)))


def _scoped(name: str, text: str) -> tuple[Scope | None, str]:
    match = _RULE_FILE.fullmatch(name)
    assert match
    return (
        instructions.scoped(text)
        if match["by_globs"]
        else (Scope(folder=match["folder"] or ""), text)
    )


def _page(path: str, scope: Scope, text: str) -> Page:
    return Page(path=path, scope=scope, text=text[:MAX_RULE_CHARACTERS], length=len(text))


def _imported(commit: "_Commit", pages: Iterable[Page]) -> Iterator[tuple[str, Scope]]:
    for page in pages:
        for name in instructions.imports(page.text):
            if path := commit.resolve(join(dirname(page.path), name)):
                yield path, page.scope


def _only_points(commit: "_Commit", page: Page) -> bool:
    """Whether it says nothing of its own, as a CLAUDE.md of the one line `@AGENTS.md`."""
    folder = dirname(page.path)
    return all(
        word.startswith("@") and commit.resolve(join(folder, word[1:]))
        for word in page.text.split()
    )


class _Commit:
    """Its files, with symlinks followed as far as they stay inside it."""

    def __init__(self, repository: Repository, revision: str) -> None:
        self._repository = repository
        self.visited: set[str] = set()
        listing = repository.entries(revision, recursive=True)
        self._entries = {entry.path: entry for entry in listing if entry.kind == "blob"}

    def rule_files(self) -> list[str]:
        names = list(self._entries)
        for link in filter(_RULE_FOLDER.fullmatch, self._entries):
            if folder := self._real(link):
                inside = (path for path in self._entries if path.startswith(f"{folder}/"))
                names += [link + path.removeprefix(folder) for path in inside]
        return list(filter(is_house_rule, names))

    def resolve(self, name: str) -> str | None:
        """The project's own file that a name leads to."""
        path = self._real(name)
        if not path or is_borrowed(path):
            return None
        self.visited.add(path)
        return path if path in self._entries else None

    def texts(self, paths: Iterable[str]) -> dict[str, str]:
        """A binary file has none."""
        ids = {path: self._entries[path].id for path in paths}
        blobs = self._repository.blobs(ids.values(), MAX_FILE_BYTES)
        return {
            path: (plain_text(blobs[blob]) or "").strip()
            if blob in blobs
            else f"[Left out for length: {path} is over {MAX_FILE_BYTES:,} bytes.]"
            for path, blob in ids.items()
        }

    def _real(self, name: str, links_left: int = _MOST_LINKS) -> str:
        """Empty if the way leads out of the commit, or in a circle."""
        if name.startswith("/") or links_left < 0:
            return ""
        path, parts = "", [part for part in name.split("/") if part not in ("", ".")]
        for done, part in enumerate(parts, start=1):
            if part == ".." and not path:
                return ""
            path = dirname(path) if part == ".." else join(path, part)
            if (entry := self._entries.get(path)) and entry.is_symlink:
                self.visited.add(path)
                target = decode(self._targets.get(entry.id, b"/"))
                return self._real(join(dirname(path), target, *parts[done:]), links_left - 1)
        return path

    @cached_property
    def _targets(self) -> dict[str, bytes]:
        links = (entry.id for entry in self._entries.values() if entry.is_symlink)
        return self._repository.blobs(links, max_bytes=4096)
