"""The syntax of instruction files: Copilot's front matter, and Claude's `@path` imports."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from bot.core.globs import matcher
from bot.core.house_rules import Scope

_MOST_GLOBS = 200
_LONGEST_GLOB = 500
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_COMMENT = re.compile(r"(^|\s)#.*")
_INNERMOST_BRACES = re.compile(r"\{([^{}]*)\}")
_EVERYTHING = {"*", "**", "**/*"}
_CODE = re.compile(r"^ *(```+|~~~+).*?(?:^ *\1|\Z)|`[^`\n]+`", re.DOTALL | re.MULTILINE)
_IMPORT = re.compile(r"(?<![^\s(*])@((?:\\ |\S)+)")


def scoped(text: str) -> tuple[Scope | None, str]:
    """The files that an `.instructions.md` is for, if any in a review, and its text proper."""
    if not (front := _FRONT_MATTER.match(text)):
        return None, text
    body = text[front.end() :].strip()
    expanded = (glob for item in _items(front[1], "applyTo") for glob in _expanded(item))
    globs = [glob.removeprefix("./") for glob in islice(expanded, _MOST_GLOBS)]
    globs = list(filter(_is_glob, dict.fromkeys(globs)))
    if not globs or "code-review" in _items(front[1], "excludeAgent"):
        return None, body
    is_general = _EVERYTHING.intersection(globs) and not any(glob[0] == "!" for glob in globs)
    return Scope(globs=() if is_general else tuple(globs)), body


def imports(text: str) -> list[str]:
    """What may be paths. A mention of a person looks the same, and names no file."""
    names = _IMPORT.findall(_CODE.sub("", text))
    return [name.replace("\\ ", " ").rstrip(".,;:!?)*") for name in names]


def _items(front: str, key: str) -> list[str]:
    """A YAML list or string, split at the commas that are not within braces."""
    if not (found := re.search(rf"^{key} *:(.*(?:\n(?:[ \t-].*)?)*)", front, re.MULTILINE)):
        return []
    value = _COMMENT.sub("", found[1]).strip()
    value = value[1:-1] if value[:1] + value[-1:] == "[]" else value.lstrip(">|")
    items, depth = [""], 0
    for character in value:
        depth += (character == "{") - (character == "}")
        if character == "\n" or (character == "," and depth <= 0):
            items.append("")
        else:
            items[-1] += character
    plain = (re.sub(r"^\s*-(\s|$)", "", item).strip(" \t\"'") for item in items)
    return [item for item in plain if 0 < len(item) <= _LONGEST_GLOB]


def _expanded(glob: str) -> Iterator[str]:
    if not (braces := _INNERMOST_BRACES.search(glob)):
        yield glob
        return
    for choice in braces[1].split(","):
        yield from _expanded(glob[: braces.start()] + choice.strip() + glob[braces.end() :])


def _is_glob(glob: str) -> bool:
    with suppress(ValueError, re.error):
        matcher([glob])
        return bool(glob)
    return False
