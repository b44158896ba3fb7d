"""The security faults that Python and JavaScript share, and when a lead on one blocks."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from ast_grep_py import SgNode

from bot.analysis.static.leads import Fault, Lead
from bot.analysis.static.source import Source, lines_of, parameters_of

ALWAYS = ""
FROM_REQUEST = (
    r"\b(req|request|ctx)\."
    r"(args|body|cookies|data|files|form|get_data|get_json|headers|json|params|query|GET|POST)\b"
)
# Where SQL expects a value. A table's name cannot be a parameter, so splicing one is no fault.
_SPLICE = r"""(\$?\{(?![A-Z])|%[sd].*["']\s*%|["']\s*\+\s*[a-z_])"""
SQL_VALUE = rf"(?i:[=<>]|\b(like|where|and|or|by|limit|offset|values|in))[ ('%]*{_SPLICE}"
# Between SQL's own quotes it is certainly data, where a bare one may be a list of placeholders.
QUOTED_SQL_VALUE = rf"(?i:[=,(]|\blike) *'%?{_SPLICE}"
_MAX_CODE = 4000

_hazard = partial(Fault, "security")

CODE = _hazard(
    "Text is run as code",
    "Whoever controls the text controls the process.",
    "Parse the text as data, or choose among fixed functions.",
)
SHELL = _hazard(
    "A shell runs a command that is built from values",
    "A value with `;` or `$(` in it runs a command of its own.",
    "Pass the program and its arguments as a list, with no shell.",
)
SQL = _hazard(
    "A value is joined into SQL text",
    "A value with a quote in it changes the query.",
    "Pass the value as a parameter.",
)
UNVERIFIED_PEER = _hazard(
    "The other end of a connection is not verified",
    "Anyone on the network path can pose as the server, and read or change the traffic.",
    "Leave verification on, and trust a private certificate or host key explicitly.",
)
OBJECTS = _hazard(
    "Data is loaded in a format that can run code",
    "Loading it builds any object that its author chooses.",
    "Use JSON or `yaml.safe_load` for data that others can write.",
)
HTML = _hazard(
    "A value reaches HTML unescaped",
    "Markup in the value runs as script in the reader's browser.",
    "Escape or sanitise the value, or set it as text.",
)
WEAK_HASH = _hazard(
    "A broken hash function is used",
    "Collisions can be made for MD5 and SHA-1, so they prove nothing about their input.",
    "Use SHA-256, or scrypt or Argon2 for a password.",
)
WEAK_CIPHER = _hazard(
    "A weak cipher, key or protocol is used",
    "What it protects can be read or forged.",
    "Use AES-GCM, keys of a current size, and TLS 1.2 or later.",
)
GUESSABLE = _hazard(
    "A secret comes from a predictable generator",
    "Its next values can be worked out from earlier ones.",
    "Use the platform's cryptographic generator.",
)
FILE_PATH = _hazard(
    "Outside data chooses a file's path",
    "A name with `..` in it reaches files outside the intended folder.",
    "Resolve the path, and refuse it unless it lies inside that folder.",
)


@dataclass(frozen=True)
class Hazard:
    fault: Fault
    blocks_if: str | None = None  # a pattern that the code matches when harm is nearly certain
    only_if: str = ALWAYS  # and one without which it is not worth a word

    def at(self, rule: str, source: Source, node: SgNode) -> Iterator[Lead]:
        code = _without_comments(node)[:_MAX_CODE]
        blocks = self.blocks_if is not None and bool(re.search(self.blocks_if, code, re.DOTALL))
        if blocks and self.fault is SHELL:
            blocks = _uses_outside_data(node)
        if blocks or re.search(self.only_if, code, re.DOTALL):
            yield Lead(rule, self.fault, source, lines_of(node), code=code, blocks=blocks)


def weighed(source: Source, leads: Iterable[Lead]) -> list[Lead]:
    """Tests and scripts do unsafe things on purpose. Only the worst are told, and none blocks."""
    if source.is_auxiliary:
        return [replace(lead, blocks=False) for lead in leads if lead.blocks]
    return list(leads)


def _uses_outside_data(call: SgNode) -> bool:
    """Tools build commands from their own settings. A request or an argument may hold anything."""
    function = next(filter(parameters_of, call.ancestors()), call)
    given = set(re.findall(r"\w+", parameters_of(function))) - {"self", "cls"}
    used = {name.text() for name in call.find_all(kind="identifier")}
    return bool(given & used or re.search(FROM_REQUEST, function.text()))


def _without_comments(node: SgNode) -> str:
    """So that a comment neither changes a lead's key nor talks it out of blocking."""
    code = node.text()
    for comment in node.find_all(kind="comment"):
        code = code.replace(comment.text(), "", 1)
    return code
