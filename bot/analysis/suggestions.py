"""Whether a fix can be offered as a suggestion, which a person commits with one press."""

import json
import re
import tomllib
import warnings
from collections.abc import Callable, Sequence
from typing import NoReturn

from bot.analysis.qa.readers import xml
from bot.analysis.static import programs
from bot.analysis.static.source import Source
from bot.core.text import printable

MAX_LINES = 10
MAX_CHARACTERS = 4000
_MAX_PARSED_CHARACTERS = 1_000_000
_TOO_SMALL_TO_STALL = 30_000
_BOM = "\ufeff"
_LOST_OR_UNSAFE = re.compile(rf"```|[{_BOM}\ud800-\udfff]")
_INDENTATION_MATTERS = re.compile(
    r"\.(py[iwx]?|ya?ml|mk|bzl|coffee|elm|fs|gd|haml|hs|nim|pug|sass|slim|styl)$|makefile$", re.I
)
_OPENING = {")": "(", "]": "[", "}": "{"}


def applies_cleanly(path: str, content: bytes, line: int, quote: str, replacement: str) -> bool:
    """Whether the file is sound with `replacement` for the whole lines `quote`, from `line` on."""
    try:
        lines = content.decode().split("\n")
    except UnicodeDecodeError:
        return False
    old, new = _lines(quote), _lines(replacement)
    start, end = line - 1, line - 1 + len(old)
    existing = lines if lines[-1] else lines[:-1]
    if start < 0 or not old or existing[start:end] != old or new == old:
        return False
    if "\r" in quote or _BOM in quote or b"\0" in content:
        return False
    if printable(replacement) != replacement or _LOST_OR_UNSAFE.search(replacement):
        return False
    if max(len(old), len(new)) > MAX_LINES or max(len(quote), len(replacement)) > MAX_CHARACTERS:
        return False
    before = Source(path, "\n".join(lines))
    after = Source(path, "\n".join([*lines[:start], *new, *lines[end:]]))
    indentation_matters = before.suffix == "py" or _INDENTATION_MATTERS.search(path)
    return (not indentation_matters or _keeps_its_depth(old, new)) and _is_as_sound(before, after)


def _lines(text: str) -> list[str]:
    text = text.removesuffix("\n")
    return text.split("\n") if text else []


def _keeps_its_depth(old: Sequence[str], new: Sequence[str]) -> bool:
    """Lines that lose their indentation often still parse, as part of something else."""
    was, now = _indents(old), _indents(new)
    if not (was and now):
        return True
    if [line.strip() for line in old] == [line.strip() for line in new]:
        # Moving them is the whole fix, unless the margin was simply dropped.
        return all(indent or not former for former, indent in zip(was, now, strict=True))
    return now[0] == was[0] and min(map(len, now)) >= min(map(len, was))


def _indents(lines: Sequence[str]) -> list[str]:
    return [line.removesuffix(line.lstrip()) for line in lines if line.strip()]


def _is_as_sound(before: Source, after: Source) -> bool:
    """By the strictest judge that accepts the file as it was."""
    for parses in (_loads, _fits_its_grammar):
        if len(before.text) <= _MAX_PARSED_CHARACTERS and parses(before):
            return parses(after)
    return _unmatched(before.text) == _unmatched(after.text)


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


_LOADERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(
        ("py", "pyi", "pyw"), lambda text: compile(text, "", "exec", dont_inherit=True)
    ),
    **dict.fromkeys(("json", "ipynb"), lambda text: json.loads(text, parse_constant=_no_constant)),
    **dict.fromkeys(("xml", "svg"), lambda text: xml.parse(text.encode())),
    "toml": tomllib.loads,
}


def _loads(source: Source) -> bool:
    if not (load := _LOADERS.get(source.suffix)):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):  # they are the project's, not ours
            load(source.text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def _fits_its_grammar(source: Source) -> bool:
    # HTML's grammar takes a script or a template's code for plain text, and so accepts anything.
    if source.grammar in (None, "html") or _stalls_the_parser(source):
        return False
    # The parser mends a missing bracket by inventing one with no text.
    invented = source.tree.find(regex="^$", inside={"regex": "."})
    return not (invented or source.tree.find(kind="ERROR"))


def _stalls_the_parser(source: Source) -> bool:
    large = [(source.grammar, source.text)] if len(source.text) > _TOO_SMALL_TO_STALL else []
    return not all(programs.ask("ast-grep", "trial.py", large))


def _unmatched(text: str) -> list[str]:
    brackets: list[str] = []
    for bracket in re.findall(r"[][(){}]", text):
        if brackets and brackets[-1] == _OPENING.get(bracket):
            brackets.pop()
        else:
            brackets.append(bracket)
    return brackets
