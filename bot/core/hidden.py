"""Markdown without the parts that GitHub does not show, so a model reads what a person read."""

import re
from contextlib import suppress

from markdown_it.common.utils import normalizeReference

from bot.core.hidden_blocks import MAX_DEPTH, Block, TangledError, parse_blocks
from bot.core.hidden_characters import seen_in_code
from bot.core.hidden_html import hides_what_follows, seen_in_html
from bot.core.hidden_inline import References, seen_inline

TANGLED = "(Left out: its markup is too tangled to tell what a reader would see.)"
MAX_PASSES = 5

_MARGIN = re.compile(r"(?:[ \t>]|(?:[-+*]|\d+[.)]|#+)[ \t])*")
_LANGUAGE = re.compile(r"[ \t]*[\w+#.-]{1,20}(?!\S)")
_CELL_WALL = re.compile(r"(?<!\\)\|")


def visible(markdown: str) -> str:
    """Code stays. Text that defeats the search is withheld whole, never passed on unchecked."""
    text = re.sub(r"\r\n?", "\n", markdown).removeprefix("\ufeff")
    with suppress(TangledError):
        # Taking one comment out can join the halves of another.
        for _ in range(MAX_PASSES):
            before, text = text, seen_in_code(_one_pass(text))
            if text == before:
                return text
    return TANGLED


def _one_pass(text: str) -> str:
    blocks, urls = parse_blocks(text)
    lines, references = text.split("\n"), References(urls)
    seen: list[str] = []
    done = 0
    for block in blocks:
        source = "\n".join(lines[block.start : block.end])
        seen += [*lines[done : block.start], _seen(block, source, references)]
        done = block.end
        if block.kind == "html_block" and hides_what_follows(block.text):
            return "\n".join(seen)
    return "\n".join(seen + lines[done:])


def _seen(block: Block, source: str, references: References) -> str:
    match block.kind:
        case "inline":
            return _in_place(block, source, seen_inline(block.text, references))
        case "html_block":
            return _in_place(block, source, seen_in_html(block.text))
        case "row":
            return _row(source, block.columns, references)
        case "definition":
            return _start_of(source, _MARGIN)
        case "footnote":
            # One that is cited becomes plain text, which the next pass reads.
            label, _, note = block.text.partition("]:")
            cited = normalizeReference(label[1:]) in references.cited
            return _in_place(block, source, f"{label}]\n\n{note.lstrip()}" if cited else "")
        case "fence":
            margin, fence, rest = source.partition(block.marker)
            info, newline, code = rest.partition("\n")
            return margin + fence + _start_of(info, _LANGUAGE) + newline + code
    return source


def _in_place(block: Block, source: str, seen: str) -> str:
    """A block's new text, still inside its quotation, list or heading."""
    if seen == block.text:
        return source
    margin = _start_of(source, _MARGIN)
    # A long margin, put before each of many lines, would multiply the text.
    hanging = re.sub(r"[^>\s]", " ", margin[:MAX_DEPTH])
    return margin + seen.strip().replace("\n", f"\n{hanging}")


def _row(source: str, columns: int, references: References) -> str:
    """GitHub drops the cells that have no heading."""
    margin = _start_of(source, _MARGIN)
    cells = _CELL_WALL.split(source.removeprefix(margin))
    width = columns + (not cells[0])
    kept = [cell if n < width or cell.isspace() else "" for n, cell in enumerate(cells)]
    return margin + "|".join(seen_inline(cell, references) for cell in kept)


def _start_of(text: str, pattern: re.Pattern[str]) -> str:
    return found[0] if (found := pattern.match(text)) else ""
