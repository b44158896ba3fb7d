"""Source code as a tree of statements, without a parser for each language.

Nesting is taken from indentation, so that syntax which is new or broken costs one statement, and
not the rest of the file.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

_DEEPEST = 40
_OPENS_A_LITERAL = re.compile(r"([(\[,:=]\s*|\breturn\s*|[\w}\]](?<!else)(?<!try))$")
_CONTINUES = re.compile(r"\.\w|\{$|[?:] |&&|\|\|")
_ANNOTATION = re.compile(r"(@[\w.]++ )*+@[\w.]++(\(.*\))?$|#?\[.*\]$")


@dataclass
class Statement:
    line: int
    indent: int
    text: str = ""  # on one line, and without comments
    shape: str = ""  # the same, with the inside of each string blanked
    annotations: list["Statement"] = field(default_factory=list)
    body: list["Statement"] = field(default_factory=list)
    end: int = 0  # its last line, not counting its body

    @cached_property
    def gist(self) -> str:
        """What is left when a formatter has had its way."""
        return " ".join(re.findall(r"""\w+|[^\s,;'"`(){}]""", self.text))

    def walk(self) -> Iterator["Statement"]:
        yield self
        for child in self.body:
            yield from child.walk()


def lexer(comment: str, string: str) -> re.Pattern[str]:
    other = r"\w+|[ \t]+|."
    return re.compile(f"(?P<comment>{comment})|(?P<string>{string})|{other}", re.DOTALL)


def outline(source: str, tokens: re.Pattern[str], head: re.Pattern[str]) -> Statement:
    """A line that matches `head` starts a statement, whatever brackets were left open."""
    root = Statement(line=1, indent=-1)
    parents: list[Statement] = [root]
    annotations: list[Statement] = []
    for lines in _logical_lines(source, tokens, head):
        statement = lines[0]
        statement.text = " ".join(line.text for line in lines)
        statement.shape = " ".join(line.shape for line in lines)
        statement.end = lines[-1].end
        if _ANNOTATION.match(statement.shape):
            annotations.append(statement)
            continue
        statement.annotations, annotations = annotations, []
        while parents[-1].indent >= statement.indent or len(parents) > _DEEPEST:
            parents.pop()
        parents[-1].body.append(statement)
        parents.append(statement)
    return root


def _logical_lines(
    source: str, tokens: re.Pattern[str], head: re.Pattern[str]
) -> Iterator[list[Statement]]:
    joined: list[Statement] = []
    brackets: list[bool] = []  # for each that is open, whether its statement goes on inside it
    for line in _lines(source, tokens):
        if head.match(line.shape) and brackets[-1:] == [True]:
            brackets.clear()
        goes_on = brackets[-1:] == [True] or _CONTINUES.match(line.shape)
        if joined and not goes_on and not joined[-1].shape.endswith(("=", "&&", "||")):
            yield joined
            joined = []
        joined.append(line)
        for bracket in re.finditer(r"[()\[\]{}]", line.shape):
            if bracket[0] in ")]}":
                del brackets[-1:]
            else:
                before = line.shape[max(0, bracket.start() - 10) : bracket.start()]
                in_literal = not before and brackets[-1:] == [True]
                brackets.append(
                    bracket[0] != "{" or in_literal or bool(_OPENS_A_LITERAL.search(before))
                )
    if joined:
        yield joined


def _lines(source: str, tokens: re.Pattern[str]) -> Iterator[Statement]:
    texts: list[str] = []
    shapes: list[str] = []
    start = number = 1
    for token in tokens.finditer(source + "\n"):
        piece = token[0]
        number += piece.count("\n")
        if piece == "\n":
            text, shape = "".join(texts), "".join(shapes)
            if text.strip():
                indent = len(text) - len(text.lstrip())
                yield Statement(start, indent, text.strip(), shape.strip(), end=number - 1)
            texts, shapes, start = [], [], number
        elif token.lastgroup == "string":
            texts.append(piece.strip())
            shapes.append('"'.ljust(len(texts[-1]) - 1, "_") + '"' * (len(texts[-1]) > 1))
        elif token.lastgroup != "comment":
            texts.append(piece)
            shapes.append(piece)
