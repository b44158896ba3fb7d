"""SQL that is put together from text and values, in Python or JavaScript."""

import re
from collections.abc import Iterator

from ast_grep_py import Rule, SgNode

from bot.analysis.static import hazards
from bot.analysis.static.hazards import Hazard, Use, builds
from bot.analysis.static.tracing import REQUEST, UNKNOWN, VALUE, Tracer, is_added, is_joined

# Between SQL's own quotes it is certainly data, where a bare one may be a list of placeholders.
_QUOTED = rf"(?i:[=,(<>]|\blike) *'%?{VALUE}"
# Where SQL expects a value. A table's name cannot be a parameter, so splicing one is no fault.
_BARE = rf"(?i:[=<>]|\b(like|where|and|or|by|limit|offset|values|in))[ ('%]*{VALUE}"
HAZARD = Hazard(hazards.SQL, blocks_if=builds(f"{_QUOTED}|.{REQUEST}"), only_if=builds(_BARE))

_VERBS = (
    r"(SELECT\s.*\sFROM|(INSERT|REPLACE)( [A-Z ]+)?\s+INTO|UPDATE\s.*\sSET|DELETE\s+FROM"
    r"|WITH\s.*\sAS\s*\(\s*SELECT)\s"
)
_CLAUSE = r"^\s*((WHERE|AND|OR|HAVING)\s+\S+\s*([=<>]|!=|I?LIKE\b|IN\b)|ORDER BY\s)"
# Capitals tell SQL from a sentence. Without them it must begin as SQL, and have one of its signs.
_SQL = re.compile(
    rf"\b{_VERBS}|{_CLAUSE}|(?i:^(?=.*([=*]|values\s*\(|\b(where|order by)\s))[\s(]*{_VERBS})",
    re.DOTALL,
)
_PYTHON: list[Rule] = [
    {"kind": "string", "regex": "^(?i)r?f"},
    {"kind": "binary_operator"},
    {"pattern": "$TEMPLATE.format($$$)"},
]
_SCRIPT: list[Rule] = [{"kind": "template_string"}, {"pattern": "$LEFT + $RIGHT"}]
# A file with none of these words is not worth the search.
_CLUES = ("select", "insert", "update", "delete", "replace into", "where", "order by", "raw(")
_TAKES_SQL = re.compile(r"\b(where|orWhere|andWhere|having|orderBy|groupBy|join)Raw$|\bknex\.raw$")
_TAKES_PROSE = re.compile(r"(Error|Exception|\b(print|log|debug|info|warn|warning|error))$")
_MAX_LENGTH = 4000


def find(tracer: Tracer) -> Iterator[Use]:
    source, lower = tracer.source, tracer.source.text.lower()
    if not any(clue in lower for clue in _CLUES) and " AND " not in source.text:
        return
    parts = source.tree.find_all(any=_PYTHON if source.grammar == "python" else _SCRIPT)
    for node in dict.fromkeys(map(_whole, parts)):
        if _is_query(node, tracer):
            yield Use(tracer, node, node)


def _whole(part: SgNode) -> SgNode:
    while (parent := part.parent()) and is_joined(parent):
        part = parent
    return part


def _is_query(node: SgNode, tracer: Tracer) -> bool:
    outline = tracer.outline(node)
    if UNKNOWN not in outline or not outline.strip(UNKNOWN):
        return False
    parent, call, *_ = *node.ancestors(), node
    # A template directly inside a call is a tagged one, whose tag binds the values.
    if parent.field("function"):
        return False
    function = call.field("function") or call.field("constructor")
    callee = function.text() if function else ""
    if _TAKES_PROSE.search(callee):
        return False
    if _TAKES_SQL.search(callee) or _is_sql(outline):
        return True
    # It may go on from where a name left off, as in `query += ...`.
    name = (parent if is_added(node) else node).child(0)
    return bool(name and any(_is_sql(tracer.outline(value)) for value in tracer.values(name)))


def _is_sql(outline: str) -> bool:
    return bool(_SQL.search(re.sub(r"\\[nt]", " ", outline[:_MAX_LENGTH])))
