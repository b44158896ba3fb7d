"""Cutting Markdown into blocks as GitHub does, in linear time or not at all."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock

from bot.core.values import Json

MAX_DEPTH = 40

_QUOTATION = re.compile(">")
_FOOTNOTE = re.compile(r"\[\^[^\[\]\s]+\]:")


class TangledError(Exception):
    """The text nests too deeply, or was made to keep the parser busy."""


@dataclass(frozen=True)
class Block:
    kind: str  # markdown-it's name for it, `footnote`, or a table's `row`
    start: int
    end: int
    text: str = ""  # without the margins of the lists and quotations around it
    marker: str = ""
    columns: int = 0


def parse_blocks(markdown: str) -> tuple[list[Block], dict[str, str]]:
    """The blocks that hold no others, and the address of each link definition."""
    env: Json = {"allowance": 4 * len(markdown) + 20_000, "references": {}}
    blocks, columns = [], 0
    for token in _PARSER.parse(markdown, env):
        columns = 0 if token.type == "table_close" else columns + (token.type == "th_open")
        if token.map:
            start, end = token.map
        if token.type == "tr_close":
            blocks.append(Block("row", start, end, columns=columns))
        elif not token.nesting and not columns:
            blocks.append(Block(token.type, start, end, token.content, token.markup))
    return blocks, {label: link["href"] for label, link in env["references"].items()}


def _meter(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Each quotation is read ahead to its furthest possible end, and tables gain missing cells."""
    if _opens(_QUOTATION, state, start):
        furthest = next((line for line in range(start, end) if _ends_quotation(state, line)), end)
        state.env["allowance"] -= 4 * (furthest - start)
    if state.level >= MAX_DEPTH or len(state.tokens) > state.env["allowance"]:
        raise TangledError
    return False


def _ends_quotation(state: StateBlock, line: int) -> bool:
    return not _opens(_QUOTATION, state, line) and _interrupts("blockquote", state, line)


def _footnote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if state.is_code_block(start) or not _opens(_FOOTNOTE, state, start):
        return False
    if not silent:
        line = start + 1
        while line < end and _continues_footnote(state, line):
            line += 1
        state.line = line
        while state.isEmpty(line - 1):
            line -= 1
        token = state.push("footnote", "", 0)
        token.map = [start, line]
        token.content = state.getLines(start, line, state.blkIndent + 4, False)
    return True


def _continues_footnote(state: StateBlock, line: int) -> bool:
    if state.isEmpty(line) or state.is_code_block(line):
        return True
    return not (state.isEmpty(line - 1) or _interrupts("paragraph", state, line))


def _opens(marker: re.Pattern[str], state: StateBlock, line: int) -> bool:
    return bool(marker.match(state.src, state.bMarks[line] + state.tShift[line]))


def _interrupts(block: str, state: StateBlock, line: int) -> bool:
    rules = state.md.block.ruler.getRules(block)
    return state.isEmpty(line) or any(rule(state, line, state.lineMax, True) for rule in rules)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return True  # a definition is hidden whatever its scheme


_PARSER = _Parser("commonmark", {"inline_definitions": True, "maxNesting": 2 * MAX_DEPTH})
_PARSER.enable("table").disable("inline")
_PARSER.block.ruler.before("table", "meter", _meter)
_PARSER.block.ruler.before(
    "table", "footnote", _footnote, {"alt": ["paragraph", "reference", "blockquote"]}
)
