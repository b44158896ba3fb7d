"""The security rules of JavaScript and TypeScript, as ast-grep rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from ast_grep_py import Config

from bot.analysis.static import hazards, queries
from bot.analysis.static.hazards import (
    ALWAYS,
    FROM_OUTSIDE,
    FROM_REQUEST,
    Hazard,
    Use,
    builds,
    spliced,
)
from bot.analysis.static.paths import SCRIPT_GRAMMARS
from bot.analysis.static.source import Source
from bot.analysis.static.suspects import Fault, Readings, Suspect
from bot.analysis.static.tracing import REQUEST, VALUE, Tracer
from bot.core.values import Json

_CLEANED = r"(?i)sanitiz|escape|purify|JSON\.stringify"

_REDIRECT = Fault(
    "security",
    "The request chooses where a redirect leads",
    "A link to this site can send its reader on to any other.",
    "Redirect only to a known path or host.",
)
_UNSIGNED = Fault(
    "security",
    "An unsigned token is accepted",
    "With the algorithm `none`, anyone can write a token that passes.",
    "Allow only the algorithm that the tokens are signed with.",
)


def _kind(*kinds: str) -> Json:
    return {"any": [{"kind": kind} for kind in kinds]}


def _with(kind: str, **fields: Json) -> Json:
    parts = [{"has": {"field": field, **rule}} for field, rule in fields.items()]
    return {"kind": kind, "all": parts}


def _named(pattern: str) -> Json:
    return {"regex": f"^({pattern})$"}


def _argument(position: int, rule: Json) -> Json:
    return {"has": {"nthChild": {"position": position, "ofRule": {"not": _COMMENT}}, **rule}}


def _given(rule: Json) -> Json:
    """Marks the part whose origin is traced."""
    return {"all": [rule, {"pattern": "$GIVEN"}]}


def _call(function: str, argument: Json, position: int = 1) -> Json:
    arguments = _argument(position, _given(argument))
    return _with("call_expression", function=_named(function), arguments=arguments)


def _spawn(arguments: Json) -> Json:
    function = _named(rf"{_PROCESSES}(spawn|execFile)(Sync)?")
    return _with("call_expression", function=function, arguments=arguments)


def _option(name: str, value: Json) -> Json:
    return _with("pair", key=_named(f"""["']?({name})["']?"""), value=_given(value))


def _assignment(target: str, value: Json) -> Json:
    kinds = ("assignment_expression", "augmented_assignment_expression")
    return {"any": [_with(kind, left={"regex": target}, right=_given(value)) for kind in kinds]}


_COMMENT = {"kind": "comment"}
_TEMPLATE = {"kind": "template_string", "has": {"kind": "template_substitution"}}
_SUM = {
    "kind": "binary_expression",
    "has": {
        "stopBy": "end",
        **_kind("identifier", "member_expression", "template_substitution"),
    },
    "all": [{"has": {"field": "operator", "regex": r"^\+$"}}],
}
_BUILT = {"any": [_TEMPLATE, _SUM]}
_VARIABLE = {
    "any": [
        _BUILT,
        _kind("identifier", "member_expression", "subscript_expression", "call_expression"),
        _kind("await_expression"),
    ]
}
_UNCLEANED = {**_VARIABLE, "not": {"regex": _CLEANED}}
_SECRET_NAME = {"regex": hazards.SECRET_NAME}
_PROCESSES = r"((cp|child_?[pP]rocess|require\(.*\))\.)?"
_IN_A_SHELL = {"has": {"kind": "object", "has": {"regex": r"""^shell:\s*(true|["'])"""}}}
_SHELL_LIST = rf"""^\(\s*{hazards.SHELL_NAME},\s*\[\s*["']-\w*c["']"""


@dataclass(frozen=True)
class Rule:
    hazard: Hazard
    shapes: Sequence[Json]
    clues: Sequence[str]  # a file without one of these words is not worth the search


RULES = {
    "js-eval": Rule(
        Hazard(hazards.CODE, FROM_REQUEST),
        [
            _call(r"((window|globalThis)\.)?eval|vm\.runIn\w*Context", _VARIABLE),
            _with(
                "new_expression",
                constructor=_named("Function"),
                arguments=_given({"has": _VARIABLE}),
            ),
        ],
        clues=["eval", "runIn", "new Function"],
    ),
    "js-shell": Rule(
        Hazard(hazards.SHELL, FROM_OUTSIDE, only_if=builds(spliced(VALUE))),
        [
            # Not any `.exec`: patterns and databases have one too.
            _call(rf"{_PROCESSES}exec(Sync|Async|Promise)?", _VARIABLE),
            _spawn({**_IN_A_SHELL, "pattern": "$GIVEN"}),
            _spawn({"regex": _SHELL_LIST, **_argument(2, _argument(2, _given(_VARIABLE)))}),
        ],
        clues=["child_process"],
    ),
    "js-tls": Rule(
        Hazard(hazards.UNVERIFIED_PEER, ALWAYS),
        [
            _option("rejectUnauthorized", {"kind": "false"}),
            _assignment("NODE_TLS_REJECT_UNAUTHORIZED", _named("""["'`]?0["'`]?""")),
        ],
        clues=["rejectUnauthorized", "NODE_TLS_REJECT_UNAUTHORIZED"],
    ),
    "js-html": Rule(
        Hazard(hazards.HTML, FROM_REQUEST),
        [
            _assignment(r"\.(inner|outer)HTML$", _UNCLEANED),
            _option("__html", _UNCLEANED),
            _call(r"document\.write(ln)?", _UNCLEANED),
            _call(r".*\.insertAdjacentHTML", _UNCLEANED, position=2),
        ],
        clues=["HTML", "document.write"],
    ),
    "js-reflection": Rule(
        Hazard(hazards.HTML, only_if=builds(spliced(REQUEST))),
        [_call(r"res(\.status\(\d+\))?\.send", _UNCLEANED)],
        clues=[".send("],
    ),
    "js-path": Rule(
        Hazard(hazards.FILE_PATH, only_if=FROM_REQUEST),
        [
            _call(
                r"(fs\.(promises\.)?)?(readFile|writeFile|unlink|create(Read|Write)Stream)(Sync)?",
                _VARIABLE,
            )
        ],
        clues=["File", "unlink", "Stream"],
    ),
    "js-redirect": Rule(
        Hazard(_REDIRECT, only_if=builds(f"^{REQUEST}")),
        [_call(r"(res|reply|ctx)\.redirect", _VARIABLE)],
        clues=[".redirect"],
    ),
    "js-hash": Rule(
        Hazard(hazards.WEAK_HASH),
        [_call(r"(.*\.)?createHash", _named("(?i).(md4|md5|sha-?1)."))],
        clues=["createHash"],
    ),
    "js-cipher": Rule(
        Hazard(hazards.WEAK_CIPHER),
        [_call(r"(.*\.)?createCipher(iv)?", _named("(?i).((des|rc2|rc4|bf).*|.*-ecb)."))],
        clues=["createCipher"],
    ),
    "js-random": Rule(
        Hazard(hazards.GUESSABLE),
        [
            {
                "pattern": "Math.random()",
                "inside": {
                    "stopBy": "end",
                    "any": [
                        _with("variable_declarator", name=_SECRET_NAME),
                        _with("function_declaration", name=_SECRET_NAME),
                    ],
                },
            }
        ],
        clues=["Math.random"],
    ),
    "js-jwt": Rule(
        Hazard(_UNSIGNED, ALWAYS),
        [_option("algorithms", {"kind": "array", "has": _named("""["']none["']""")})],
        clues=["algorithms"],
    ),
}


def check(sources: Sequence[Source]) -> Readings:
    return {
        source: hazards.weighed(source, _leads(source))
        for source in sources
        if source.grammar in SCRIPT_GRAMMARS
    }


def _leads(source: Source) -> Iterator[Suspect]:
    tracer = Tracer(source)
    for use in queries.find(tracer):
        yield from queries.HAZARD.at("js-sql", use)
    for name, rule in RULES.items():
        if any(clue in source.text for clue in rule.clues):
            for node in source.tree.find_all(cast(Config, {"rule": {"any": rule.shapes}})):
                yield from rule.hazard.at(name, Use(tracer, node, node.get_match("GIVEN") or node))
