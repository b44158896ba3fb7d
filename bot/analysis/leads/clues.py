"""What a changed file gives us to look for."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bot.analysis.leads.hints import Clue, Kind
from bot.analysis.leads.page import (
    LONGEST_LINE,
    Page,
    is_comment,
    is_import,
    module_of,
    name_defined_by,
    words_in,
)
from bot.core.diff import FileChange
from bot.core.paths import is_test

_STRING = re.compile(r"""(["'`])([^"'`\\\n]{4,80})\1""")
_COMPOUND = re.compile(r"[^\W_]_[^\W_]|[a-z\d][A-Z]|[A-Z]{2}[a-z\d]|\w\W+\w")
_MOST_LINES = 400
_MOST_SYMBOLS = 12
_SHORTEST_COPY = 25
_ASIDE = 0.3  # what a clue is worth when it comes from a test or a document
_PLAIN = 0.4  # and when it is one plain word, which could mean anything

Found = Iterator[tuple[str, Kind]]


class Edit(NamedTuple):
    """The lines of code that a file's hunks show."""

    added: list[str]
    removed: list[str]
    context: list[str]
    places: list[int]  # where it changed, at the head


def clues_of(file: FileChange, page: Page) -> list[Clue]:
    """`page` is the file at the head, and empty if it is gone."""
    edit = _edit(file, page)
    found = [*_module(file), *_removed(edit, page), *_symbols(edit, page), *_used(edit)]
    worth = 1 if page.is_code and not is_test(file.path) else _ASIDE
    return [
        Clue(term, kind, file.path, worth * (1 if _COMPOUND.search(term) else _PLAIN))
        for term, kind in dict.fromkeys(found)
        if len(term) > 2 and not term[0].isdigit()
    ]


def _edit(file: FileChange, page: Page) -> Edit:
    edit = Edit([], [], [], [])
    for hunk in file.hunks:
        place = hunk.target_start
        for line in hunk:
            place = line.target_line_no or place
            text = line.value.strip()
            if not text or len(text) > LONGEST_LINE or is_comment(text) or _in_test(page, place):
                continue
            if line.is_context:
                edit.context.append(text)
            elif line.is_added or line.is_removed:
                (edit.added if line.is_added else edit.removed).append(line.value.rstrip())
                edit.places.append(place)
    return edit


def _in_test(page: Page, line: int) -> bool:
    """Some languages keep tests in the file that they test."""
    return 0 < page.first_test_line <= line


def _module(file: FileChange) -> Found:
    old, new = module_of(file.old_path), module_of(file.path)
    if file.status == "deleted" or old != new:
        yield old, Kind.OLD_PATH
    if file.status != "deleted":
        yield new, Kind.IMPORTER


def _removed(edit: Edit, page: Page) -> Found:
    for name in filter(None, map(name_defined_by, edit.removed)):
        yield name, Kind.SIGNATURE if name in page.definitions else Kind.LEFTOVER
    for term in _terms(edit.removed):
        if term not in page.words and (term.isidentifier() or term not in page.text):
            yield term, Kind.LEFTOVER
    kept = {line.strip() for line in edit.added}
    for line in map(str.strip, edit.removed[:_MOST_LINES]):
        if len(line) >= _SHORTEST_COPY and line not in kept and not is_import(line):
            yield line, Kind.COPY


def _symbols(edit: Edit, page: Page) -> Found:
    """The definitions that changed, and what is one step from them in the same file."""
    scopes = dict.fromkeys(filter(None, map(page.enclosing, edit.places)))
    for inner, *outer in scopes:
        yield from ((page.defined_at[inner], kind) for kind in (Kind.CALLER, Kind.OVERRIDER))
        yield from ((page.defined_at[line], Kind.OWNER) for line in outer)
        yield from ((term, Kind.PRODUCT) for term in _terms(page.head_of(inner)))
    for name in list(dict.fromkeys(page.defined_at[s[0]] for s in scopes))[:_MOST_SYMBOLS]:
        for line in page.mentions(name):
            text = page.lines[line - 1][:LONGEST_LINE]
            if line in page.defined_at or _in_test(page, line) or is_comment(text):
                continue
            yield from ((page.defined_at[at], Kind.INDIRECT) for at in page.enclosing(line)[:1])
            yield from ((word, Kind.BACKGROUND) for word in words_in(text))


def _used(edit: Edit) -> Found:
    changed = _terms(edit.added) | _terms(edit.removed)
    for term in changed:
        yield from ((term, Kind.DEFINITION), (term, Kind.SHARED))
    for term in _terms(edit.context):
        if term not in changed:
            yield from ((term, Kind.BACKGROUND), (term, Kind.NEIGHBOUR))


def _terms(lines: list[str]) -> dict[str, None]:
    """Names and strings, once each and in order."""
    text = "\n".join(lines[:_MOST_LINES])
    strings: Iterable[str] = (match[2].strip() for match in _STRING.finditer(text))
    return dict.fromkeys([*words_in(_STRING.sub(" ", text)), *strings])
