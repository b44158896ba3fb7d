"""What a changed file gives us to look for."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.analysis.leads.hints import Clue, Kind
from bot.analysis.leads.page import LONGEST_LINE, Page
from bot.analysis.leads.syntax import (
    KEYWORDS,
    definitions_in,
    indent_of,
    is_comment,
    is_import,
    module_of,
    words_in,
)
from bot.core.diff import FileChange

_STRING = re.compile(r"""(?<!\\)(["'`])((?:(?!\1)[^\\\n]|\\.)*+)\1""")
_COMPOUND = re.compile(r"[^\W_]_[^\W_]|[a-z\d][A-Z]|[A-Z]{2}[a-z\d]|\w\W+\w")
_CALL = re.compile(r"\b(\w++)!?\(")
_FIELD = re.compile(
    r"""\.(\w++) (?: [ ][-+|]?=[ ] | \.(?:add|append|extend|insert|push|put|set|update)\( )
      | ^[ \t]++ (?:pub\S*[ ]|readonly[ ])? (\w++) (?: \??:[ ] | ,$ )
      | ^\t ([A-Z]\w*+) [ ]++[\w*\[]""",
    re.VERBOSE | re.MULTILINE,
)
_LINES_A_FILE = 400
_LINES_A_CHANGE = 12_000
_LINES_A_HOP = 20  # a second hop costs about as much as this many lines
_SHORTEST_COPY = 25
_PROSE = 0.5  # what a clue is worth when its file is not code
_PLAIN = 0.5  # and when it is one plain word, which could mean anything

Found = Iterator[tuple[str, Kind]]


class Edit(NamedTuple):
    """The lines of code that a file's hunks show, and the definitions that they change."""

    added: list[str]
    removed: list[str]
    context: list[str]
    scopes: dict[tuple[int, ...], None]


def clues_of(file: FileChange, page: Page | None, among: int) -> list[Clue]:
    """`page` is the file at the head, if it could be read. The more files that it is `among`, the
    fewer of its lines give the weaker clues, which would lose to stronger ones anyway."""
    found = list(_module(file))
    if file.status == "deleted":
        page = Page(file.path, "")
    if page:
        edit = _edit(file, page)
        lines = min(_LINES_A_FILE, 1 + _LINES_A_CHANGE // among)
        found += _removed(edit, page, lines)
        found += _symbols(file, edit, page, lines)
        found += _used(edit.added[:lines] + edit.removed[:lines], edit.context[:lines])
    worth = 1 if page and page.is_code else _PROSE
    strengths = {
        term: worth * (1 if _COMPOUND.search(term) else _PLAIN)
        for term in dict(found)
        if len(term) > 2 and not term[0].isdigit() and term not in KEYWORDS
    }
    return [
        Clue(term, kind, file.path, strengths[term])
        for term, kind in dict.fromkeys(found)
        if term in strengths
    ]


def _edit(file: FileChange, page: Page) -> Edit:
    added, removed, context = [], [], []
    scopes: dict[tuple[int, ...], None] = {}
    for hunk in file.hunks:
        place, depth = hunk.target_start, LONGEST_LINE
        for line in hunk:
            text, place = line.value.rstrip(), line.target_line_no or place
            if not 0 < len(text) <= LONGEST_LINE or is_comment(text) or page.is_inline_test(place):
                continue
            # A removed line lay in what holds the line before it, as far as its indent allows.
            depth = min(depth, indent_of(text)) if line.is_removed else LONGEST_LINE
            if line.is_removed:
                removed.append(text)
                scopes[page.enclosing(place, depth)] = None
            elif line.is_added:
                added.append(text)
                scopes[page.enclosing(place)] = None
            elif line.is_context:
                context.append(text)
    return Edit(added, removed, context, scopes)


def _module(file: FileChange) -> Found:
    old = module_of(file.old_path)
    is_gone = file.status == "deleted" or old != module_of(file.path)
    yield old, Kind.OLD_PATH if is_gone else Kind.IMPORTER


def _removed(edit: Edit, page: Page, lines: int) -> Found:
    kept = {line.strip() for line in edit.added}
    gone = [line for line in edit.removed if line.strip() not in kept]
    for _, name in definitions_in("\n".join(gone) if page.is_code else ""):
        yield name, Kind.SIGNATURE if name in page.definitions else Kind.LEFTOVER
    for line in map(str.strip, gone[:lines]):
        if len(line) >= _SHORTEST_COPY and not is_import(line):
            yield line, Kind.COPY
    for term in _terms(gone[:_LINES_A_FILE]):
        if term not in (page.words if term.isidentifier() else page.text):
            yield term, Kind.DROPPED


def _symbols(file: FileChange, edit: Edit, page: Page, lines: int) -> Found:
    """The definitions that changed, and what is one step from them in the same file."""
    added = file.added_lines
    scopes = sorted(filter(None, edit.scopes), key=lambda scope: scope[0] in added)  # the old first
    for place, (inner, *outer) in enumerate(scopes[:lines]):
        name, head = page.defined_at[inner], page.head_of(inner)
        yield from ((name, Kind.CALLER), (name, Kind.OVERRIDER))
        if inner not in added and not added.isdisjoint(range(inner, inner + len(head))):
            yield name, Kind.SIGNATURE
        yield from ((page.defined_at[line], Kind.OWNER) for line in outer)
        yield from ((word, Kind.PRODUCT) for word in words_in(" ".join(head)) if word[0].isupper())
        if place < lines // _LINES_A_HOP:
            yield from _second_hop(name, page)


def _second_hop(name: str, page: Page) -> Found:
    for line in page.uses(name):
        text = page.line(line)
        if not (page.is_inline_test(line) or is_comment(text)):
            yield from ((page.defined_at[at], Kind.INDIRECT) for at in page.enclosing(line)[:1])
            yield from ((word, Kind.BACKGROUND) for word in _references([text]))


def _used(lines: list[str], context: list[str]) -> Found:
    changed = _terms(lines)
    yield from ((term, Kind.SHARED) for term in changed)
    yield from ((term, Kind.NEIGHBOUR) for term in _terms(context) if term not in changed)
    yield from ((name, Kind.DEFINITION) for name in _references(lines))
    yield from ((name, Kind.BACKGROUND) for name in _references(context))
    for match in _FIELD.finditer("\n".join(lines)):
        yield match[match.lastindex or 0], Kind.FIELD


def _terms(lines: list[str]) -> dict[str, None]:
    """Names and strings, once each and in order."""
    text = "\n".join(lines)
    strings = (match[2].strip() for match in _STRING.finditer(text))
    return dict.fromkeys([*words_in(_STRING.sub(" ", text)), *strings])


def _references(lines: list[str]) -> list[str]:
    """The names that may be defined elsewhere. A plain word that is not called is a variable."""
    text = _STRING.sub(" ", "\n".join(lines))
    names = (word for word in words_in(text) if not (word.isalpha() and word.islower()))
    return [*dict.fromkeys(names), *_CALL.findall(text)]
