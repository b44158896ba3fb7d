"""What is wrong with a config file: where, and what was probably meant."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from bot.core.text import code_span
from bot.core.toml_lines import Place, key_lines
from bot.core.values import Json

MOST_SHOWN = 50
_LONGEST_SHOWN = 60
_KINDS = {
    "string": "text in quotes",
    "integer": "a whole number, without quotes",
    "number": "a number, without quotes or a currency sign",
    "array": 'a list in square brackets, such as `["a", "b"]`',
}
# By a pattern for the parser's complaint, or else for the line.
_SLIPS = {
    r"[\u2018\u2019\u201c\u201d]": "Type straight quotes in place of the curly ones.",
    r"[\xa0\u200b\u3000\ufeff]": "The line has an invisible character. Type it again.",
    r"\r.": "Save the file with LF or CRLF line ends.",
    r"\n```": "Remove the lines of backticks around the settings.",
    r"^Cannot (overwrite|declare)": "A key or a table may be given only once.",
    r"^(Unescaped|Invalid hex)": "Text with a backslash goes in 'single quotes'.",
    r"= *\$\d": "Give dollars as a bare number.",
    r"^Invalid value": "Text goes in quotes.",
    r"^Expected '='": "Write `key = value`.",
}

Fault = Mapping[str, Any]  # one of pydantic's


def faults_in(text: str, error: ValidationError, schema: Json) -> list[str]:
    """One line for each, in the order of the file."""
    lines = key_lines(text)
    faults: dict[Place, Fault] = {}
    for fault in error.errors(include_url=False):
        # A bad key comes before its value, which then does not matter.
        faults.setdefault(tuple(part for part in fault["loc"] if part != "[key]"), fault)
    places = sorted(faults, key=lambda place: lines.get(place, 1))
    shown = [
        f"Line {lines.get(place, 1)}, {_shown(_dotted(place))}: "
        + _advice(place, faults[place], schema)
        for place in places[:MOST_SHOWN]
    ]
    return [*shown, f"And {len(places) - MOST_SHOWN} more."] if places[MOST_SHOWN:] else shown


def syntax_fault(text: str, complaint: str) -> str:
    reason, _, where = complaint.partition(" (at ")
    lines = text.rstrip().split("\n")
    number = min(int(found[0]), len(lines)) if (found := re.search(r"\d+", where)) else len(lines)
    line = lines[number - 1]
    hints = (hint for slip, hint in _SLIPS.items() if re.search(slip, f"{reason}\n{line}"))
    place = f"Line {number}" if where else "A value"
    return f"{place} is not valid TOML: {reason[:200]}. {next(hints, '')}".strip()


def _advice(place: Place, fault: Fault, schema: Json) -> str:
    rule, given = _rule_at(place, schema), fault["input"]
    if not rule:
        return f"no such key. {_instead_of_key(place, schema)}"
    if choices := rule.get("enum") or (fault["type"] == "literal_error" and rule["examples"]):
        if near := isinstance(given, str) and _nearest(given, choices):
            return f"{_shown(given)} is not a choice. Did you mean `{near}`?"
        return f"must be one of {_listed(json.dumps(choice) for choice in choices)}."
    if fault["type"] == "value_error":
        return f"{str(fault['ctx']['error'])[:200]}."
    if fault["type"] == "greater_than_equal":
        return f"must be {rule['minimum']} or more."
    if fault["type"] == "greater_than":
        return f"must be more than {rule['exclusiveMinimum']}."
    if fault["type"] == "string_too_long":
        return f"must be at most {rule['maxLength']} characters long."
    if rule["type"] == "object":
        name = _dotted(place if "properties" in rule else (*place, "NAME"))
        return f"must be a table: write {_shown(f'[{name}]')} on a line, and its keys below."
    if rule["type"] == "array" and isinstance(given, str):
        return f"must be a list: write {_shown(json.dumps([given], ensure_ascii=False))}."
    return f"must be {_KINDS[rule['type']]}."


def _instead_of_key(place: Place, schema: Json) -> str:
    key, own = str(place[-1]), _rule_at(place[:-1], schema)["properties"]
    homes: dict[str, list[str]] = {}
    for home, name in _keys(schema):
        homes.setdefault(name, []).append(
            f"under [{_dotted(home)}]" if home else "at the top level"
        )
    near = key if key in homes else _nearest(key, own) or _nearest(key, homes)
    if near is None:
        return f"The keys here are {_listed(own)}."
    if near in own:
        return f"Did you mean `{near}`?"
    return f"`{near}` belongs {' or '.join(homes[near])}."


def _keys(rule: Json, table: Place = ()) -> Iterator[tuple[Place, str]]:
    for name, inner in rule.get("properties", {}).items():
        yield table, name
        yield from _keys(inner, (*table, name))


def _rule_at(place: Place, rule: Json) -> Json:
    """The part of the schema that is about a place. Empty if nothing may be there."""
    for part in place:
        named = rule.get("properties", {}).get(part)
        rule = named or rule.get("items") or rule.get("additionalProperties") or {}
    return rule


def _nearest(word: str, choices: Iterable[str]) -> str | None:
    plain, names = word[:_LONGEST_SHOWN].lower().strip(), list(choices)
    partial = [name for name in names if len(plain) > 2 and (plain in name or name in plain)]
    return next(iter(get_close_matches(plain, names, n=1, cutoff=0.7) or partial), None)


def _dotted(place: Place) -> str:
    keys = (part for part in place if isinstance(part, str))
    return ".".join(
        key if re.fullmatch(r"[\w-]+", key, re.ASCII) else json.dumps(key) for key in keys
    )


def _shown(text: str) -> str:
    return code_span(text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…")


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(code_span, names))
