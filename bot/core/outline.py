"""A Markdown document as a flat list of its headings, paragraphs and list items."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt

MAX_DOCUMENT_BYTES = 200_000


@dataclass(frozen=True)
class Block:
    line: int
    is_heading: bool
    text: str


def outline(document: str) -> list[Block]:
    """Code blocks and comments are left out, so an example is never taken for the real thing."""
    tokens = MarkdownIt().parse(document.replace("\xa0", " "))
    return [
        Block(token.map[0] + 1, opener.type == "heading_open", token.content)
        for opener, token in pairwise(tokens)
        if token.type == "inline" and token.map
    ]


def repeated(ids: Iterable[str]) -> list[str]:
    return [name for name, times in Counter(ids).items() if times > 1]
