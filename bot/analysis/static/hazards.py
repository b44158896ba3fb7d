"""The security faults that Python and JavaScript share, and when a suspect on one blocks."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

from ast_grep_py import SgNode

from bot.analysis.static.source import Source, lines_of
from bot.analysis.static.suspects import Fault, Suspect
from bot.analysis.static.tracing import PARAMETER, REQUEST, VALUE, Tracer

SECRET_NAME = r"(?i)token|secret|passw|nonce|salt|otp|senha|api_?key"
SHELL_NAME = r"""["'](\S*/)?(ba|da|z)?sh["']"""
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
class Use:
    """A place where a rule matched."""

    tracer: Tracer
    node: SgNode
    given: SgNode  # the part of it that must not come from outside

    @cached_property
    def code(self) -> str:
        return _without_comments(self.node)[:_MAX_CODE]

    @cached_property
    def values(self) -> list[SgNode]:
        return self.tracer.values(self.given)

    @cached_property
    def texts(self) -> list[str]:
        return self.tracer.texts(self.given)


Test = Callable[[Use], object]


def written(pattern: str) -> Test:
    return lambda use: re.search(pattern, use.code, re.DOTALL)


def builds(pattern: str) -> Test:
    return lambda use: any(re.search(pattern, text, re.DOTALL) for text in use.texts)


def spliced(value: str) -> str:
    """A pattern for such a value next to text that the author wrote."""
    return f"(?!{VALUE}).{value}|{value}(?!{VALUE})."


ALWAYS = written("")
VARIES = builds(VALUE)
FROM_REQUEST = builds(REQUEST)
# A parameter that is the whole command is meant as one. Joined into a command, it is meant as data.
FROM_OUTSIDE = builds(f"{REQUEST}|{spliced(PARAMETER)}")


@dataclass(frozen=True)
class Hazard:
    fault: Fault
    blocks_if: Test | None = None  # when harm is nearly certain
    only_if: Test = ALWAYS  # and without which it is not worth a word

    def at(self, rule: str, use: Use) -> Iterator[Suspect]:
        blocks = bool(self.blocks_if and self.blocks_if(use))
        if blocks or self.only_if(use):
            # Two calls of `run(command)` are told apart by what `command` holds.
            held = (_without_comments(value) for value in use.values if value != use.given)
            code, source = "".join([use.code, *held]), use.tracer.source
            yield Suspect(rule, self.fault, source, lines_of(use.node), code=code, blocks=blocks)


def weighed(source: Source, suspects: Iterable[Suspect]) -> list[Suspect]:
    """Tests and scripts do unsafe things on purpose. Only the worst are told, and none blocks."""
    if source.is_auxiliary:
        return [replace(suspect, blocks=False) for suspect in suspects if suspect.blocks]
    return list(suspects)


def _without_comments(node: SgNode) -> str:
    """So that a comment neither changes a suspect's key nor talks it out of blocking."""
    code = node.text()
    for comment in node.find_all(kind="comment"):
        code = code.replace(comment.text(), "", 1)
    return code
