"""On which line each key of a TOML file is. `tomllib` keeps no places."""

import re
import tomllib
from collections.abc import Iterator

Place = tuple[str | int, ...]  # keys, and positions in lists

_TOKEN = re.compile(
    r""""{3}(?:\\.|[^\\])*?"{3,5} | '{3}.*?'{3,5} | "(?:\\.|[^"\\])*" | '[^']*'
      | \#[^\n]* | [][{}=,.\n] | [^][{}=,.\s"'\#]+""",
    re.VERBOSE | re.DOTALL,
)


def key_lines(text: str) -> dict[Place, int]:
    """Where each key and list item first appears. The text must be valid TOML."""
    lines: dict[Place, int] = {}
    for place, line in _places(text):
        for length in range(len(place), 0, -1):
            if place[:length] in lines:
                break
            lines[place[:length]] = line
    return lines


def _places(text: str) -> Iterator[tuple[Place, int]]:
    table: Place = ()
    place: Place = ()
    around: list[tuple[str, Place]] = []  # each open bracket, and the place that it is the value of
    in_key, in_header = True, False
    for token, line in _tokens(text):
        if token == "\n":
            if not around:
                table = place = place if in_header else table
                in_key, in_header = True, False
        elif in_key and token in ("[", "]", "=", "."):
            place, in_header = ((), True) if token == "[" else (place, in_header)
            in_key = token != "="
        elif token in ("]", "}"):
            place, in_key = around.pop()[1], False
        elif token == ",":
            in_key = around[-1][0] == "{"
            place = around[-1][1] if in_key else (*place[:-1], int(place[-1]) + 1)
        elif in_key:
            place = (*place, _key(token))
            yield place, line
        else:
            yield place, line
            if token in ("[", "{"):
                around.append((token, place))
                place, in_key = (place, True) if token == "{" else ((*place, 0), False)


def _tokens(text: str) -> Iterator[tuple[str, int]]:
    line = 1
    for token in _TOKEN.findall(text):
        if not token.startswith("#"):
            yield token, line
        line += token.count("\n")


def _key(token: str) -> str:
    return next(iter(tomllib.loads(f"{token} = 0"))) if token[0] in "\"'" else token
