"""The tests in a file: what each one checks, and what keeps it from running."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from bot.analysis.tampering.languages import Language
from bot.analysis.tampering.outline import Statement


class Strength(IntEnum):
    VACUOUS = 0
    LOOSE = 1
    FIRM = 2


class Check(NamedTuple):
    gist: str
    strength: Strength


class Skip(NamedTuple):
    gist: str
    guarded: bool


@dataclass(frozen=True, eq=False)
class Case:
    path: str
    suites: tuple[str, ...]
    name: str
    line: int
    end: int
    body: tuple[str, ...]
    checks: tuple[Check, ...]
    skips: frozenset[Skip]
    loops: int
    escapes: tuple[str, ...]  # ways past a check, such as a return before it


_CHECK = re.compile(
    r"""\b_?([aA]ssert|debug_assert|prop_assert|refute)\w* | \b_?(expect|verify|check)\w*+!?[(<]
      | [.\w][sS]hould\b | \b(raises|warns|deprecated_call|fail)\( | \brequire\.[A-Z] | \bpanic!
      | \bt\.(is|not|true|false|truthy|falsy|ok|\w*[eE]qual|throws\w*|like|regex|snapshot)\(
      | \#\[should_panic""",
    re.VERBOSE,
)
_FAILS = re.compile(r"\b[tbf]\.(Error|Fatal|Fail)\w*\(")
_CONSTANT = r'(true|True|!false|not False|\d+|"_*")'
_VACUOUS = re.compile(
    rf"""^assert(!|True|\.ok)?[ (]*{_CONSTANT}\s*(,\s*"_*")?[);]*$ | \bexpect\({_CONSTANT}\)
      | ^assert\ {_CONSTANT}\ (==|is)\ {_CONSTANT}$ | (\bor\ True|\|\|\ true)\b | \bexpect\(\w+\);?$
      | [rR]aises\((Base)?Exception\) | \blen\([^)]*\)\ >=\ 0 | ^if\ false\b""",
    re.VERBOSE,
)
_TAUTOLOGY = re.compile(r"(?:assert\S*|expect)(?: !)? (.+) (?:= = |is |\. to\w+ )?\1")
_LOOSE = re.compile(
    r"""^assert\ (?!.*(==|\ is\ (?!not)|[wW]ith\(|\ not\ in\ )) | ^assert(!|\.ok)?\((?!.*==)
      | ^assert\ .*\ (or\ |(is|==)\ (True|False)$)
      | \bassert_ne! | [rR]aises\([\w.]+\) | \.(toThrow(Error)?)\(\)
      | \.toBe(Defined|Truthy|Falsy|InstanceOf|Greater|Less) | \.(toContain|toHaveBeenCalled)\(
      | \.not\.toBe | \bexpect\.any | \bANY\b | \.assert_called(_once)?\( | should_panic\]
      | \b(assert\.?|require\.)(True|Is_?Not|Not|not|In\(|IsInstance|Greater|Less|Contains)""",
    re.VERBOSE,
)
_SKIP = re.compile(
    r"""\b(mark|pytest|unittest)\.(skip|xfail|importorskip|expectedFailure) | \bSkipTest\b
      | ^@\w*(skip|xfail|expectedFailure) | \b(self\.skipTest|this\.skip|markTestSkipped)\(
      | ^__test__\ =\ False | ^(skip|pending)(\ "|$) | \b(t|ctx|context)\.(skip|todo)\(
      | \b(it|test|describe|context|suite)(\.\w+)?\.(skip(If)?|only|todo|fail(s|ing)?|fixme)\b
      | \.runIf\( | ^(it|test|describe)\w*(Skip|If)\w*\(
      | ^[xf](it|test|describe|context|specify)\b[ (.] | \b([tbf]|T\(\))\.Skip(f|Now)?\(
      | ^//go:build | \#!?\[(ignore|should_panic|cfg\((?!test\))|cfg_attr.{0,200}ignore)
      | ^@(\w+\ @)?(Disabled|Ignore) | ^\[.*\b(Ignore\b|Skip\ =) | \bassume(True|False)\(""",
    re.VERBOSE,
)
_SKIP_OPTION = re.compile(r'"\s*,\s*\{[^{}]*\b(skip|todo|only): (?!false)')
_GUARD = re.compile(
    r"""(?i:skip_?(if|unless|on))|importorskip|If|OrSkip
      | xfail\(\ ?(?!reason|strict|raises|run|"|\)) | cfg | should_panic | go:build
      | Disabled(On|For) | assume | \bif\b | \? | skip:\ (?!true|")""",
    re.VERBOSE,
)
_ALWAYS = re.compile(
    r"(?i:if)\W*(True|true|1)\b|Unless\(False|go:build ignore|cfg\((any\(\)|false)"
)
_BRANCH = re.compile(r"(\} ?)?(if|elif|else|except|catch|case|default|match|switch|unless)\b")
_FUNCTION = re.compile(r"\b(def|function|func|fn|class)\b|=> *\{|-> *\{|\| *\{")
_DEFINITION = re.compile(r"(\w+ )*(def|function|func|fn|fun|const|void) (?P<name>\w+)")
LOOP = re.compile(r"^for\b|\.(forEach|each|parametrize)\b")
_SET_UP = re.compile(r"(?i)\b(set_?up\w*|before\w*|autouse)\b")
_RETURN = re.compile(r"(if\b.*[):{] *)?return\b(?!.*\b(err|error|e)\b)")
_SMOTHERS = re.compile(
    r"if\W+(False|false|0)\W*$|except( \(?(AssertionError|(Base)?Exception)\b.*)?:"
    r"|with .*suppress\((Assertion|Exception)|\}? ?catch\b[^{]*\{ ?\}"
)
_LONGEST = 500  # of a statement, what the patterns that backtrack may see


def cases_in(path: str, root: Statement, language: Language) -> list[Case]:
    return list(_cases(path, root, language, (), frozenset()))


def helpers_in(path: str, block: Statement, language: Language) -> Iterator[Case]:
    """The functions that are not tests, but to which a test may leave its checking."""
    for each in block.body:
        if not each.body or _test_head(each, language):
            continue
        if named := _DEFINITION.match(each.shape[:_LONGEST]):
            yield _case(path, (), named["name"], each, named.end(), frozenset())
        else:
            yield from helpers_in(path, each, language)


def _cases(
    path: str, suite: Statement, language: Language, names: tuple[str, ...], skips: frozenset[Skip]
) -> Iterator[Case]:
    members = list(_members(suite, language))
    skips = skips.union(*(_skips(each, guard) for each, head, guard in members if not head))
    for member, head, guard in members:
        if not head:
            continue
        name = member.text[slice(*head.span("name"))].strip("\"'`")
        marks = skips.union(_marks(member, head), [Skip(guard, True)] if guard else [])
        if head.re is language.suite:
            yield from _cases(path, member, language, (*names, name), marks)
        else:
            yield _case(path, names, name, member, head.end("name"), marks)


def _members(
    block: Statement, language: Language, guard: str = ""
) -> Iterator[tuple[Statement, re.Match[str] | None, str]]:
    """A suite's tests, inner suites and set-up, looking through any loop or branch around them."""
    for member in block.body:
        if test := _test_head(member, language):
            yield member, test, guard
        elif suite := language.suite.match(member.shape):
            yield member, suite, guard
        elif not member.body or _SET_UP.search(_signature(member)):
            yield member, None, guard
        else:
            is_helper = _FUNCTION.search(member.shape)
            inner = _members(member, language, _guard(member) or guard)
            yield from (found for found in inner if found[1] or not is_helper)


def _test_head(statement: Statement, language: Language) -> re.Match[str] | None:
    is_fixture = any("fixture" in each.shape.partition("(")[0] for each in statement.annotations)
    is_marked = language.marker.search(_signature(statement)) and not is_fixture
    return language.test.match(statement.shape) if is_marked else None


def _signature(statement: Statement) -> str:
    return " ".join(each.shape[:_LONGEST] for each in (*statement.annotations, statement))


def _guard(block: Statement) -> str:
    return block.gist[:_LONGEST] if _BRANCH.match(block.shape) else ""


def _marks(statement: Statement, head: re.Match[str]) -> Iterator[Skip]:
    """The skips that are written on a test or a suite, rather than inside it."""
    for annotation in statement.annotations:
        yield from _skip(annotation.shape)
    yield from _skip(statement.shape[: head.start("name")])
    if option := _SKIP_OPTION.match(statement.shape, head.end("name") - 1):
        yield Skip(option[1], bool(_GUARD.search(statement.shape, option.start(1))))


def _skips(statement: Statement, guard: str = "") -> Iterator[Skip]:
    if not re.match(
        r"(?!pytestmark|__test__)(const |let |var )?\w+ = (?!.*importorskip)", statement.shape
    ):
        yield from _skip(statement.shape, guard)  # a mark that is only given a name skips nothing
    for child in statement.body:
        yield from _skips(child, _guard(statement) or guard)


def _skip(shape: str, guard: str = "") -> Iterator[Skip]:
    if found := _SKIP.search(shape):
        written = f"{guard} {shape[found.start() :][:_LONGEST]}"
        guarded = bool(guard or _GUARD.search(shape)) and not _ALWAYS.search(written)
        # Neither a reworded reason nor a new layout makes it another skip.
        yield Skip(re.sub(r'(reason ?= ?)?"_*"?|[\s,;()]', "", written), guarded)


def _case(
    path: str, suites: tuple[str, ...], name: str, test: Statement, end: int, skips: frozenset[Skip]
) -> Case:
    # What follows the name may be the whole of a short test.
    rest = Statement(test.line, test.indent, test.text[end:], test.shape[end:], body=test.body)
    body = [statement for statement in rest.walk() if not re.fullmatch(r'\w?"_*"', statement.shape)]
    checks = list(_checks(Statement(test.line, 0, body=[*test.annotations, rest])))
    last = max((line for line, _ in checks), default=0)
    return Case(
        path=path,
        suites=suites,
        name=name,
        line=min(each.line for each in (*test.annotations, test)),
        end=max(each.end for each in test.walk()),
        body=tuple(filter(None, (statement.gist for statement in body))),
        checks=tuple(check for _, check in checks),
        skips=skips.union(*map(_skips, test.body)),
        loops=sum(bool(LOOP.search(each.shape)) for each in (*test.annotations, *test.walk())),
        escapes=tuple(each.gist for each in _escapes(test, last)),
    )


def _checks(block: Statement) -> Iterator[tuple[int, Check]]:
    for statement in block.body:
        if _FAILS.search(statement.shape):  # in Go, the condition around it is the check
            subject = block if _guard(block) else statement
            yield statement.line, Check(subject.gist, _strength(subject))
        elif (calls := len(_CHECK.findall(statement.shape))) and not _fails_inside(statement):
            # A chain of them is as many checks as it has links.
            links = re.split(r" \. (?=expect )", statement.gist) if calls > 1 else [statement.gist]
            strength = _strength(statement)
            yield from ((statement.line, Check(link, strength)) for link in links)
        yield from _checks(statement)


def _fails_inside(block: Statement) -> bool:
    return bool(_guard(block)) and any(_FAILS.search(each.shape) for each in block.body)


def _strength(check: Statement) -> Strength:
    shape = check.shape[:_LONGEST]
    if _VACUOUS.search(shape) or (len(check.text) < _LONGEST and _TAUTOLOGY.fullmatch(check.gist)):
        return Strength.VACUOUS
    return Strength.LOOSE if _LOOSE.search(shape) else Strength.FIRM


def _escapes(block: Statement, last_check: int) -> Iterator[Statement]:
    has_failed = False
    for statement in block.body:
        shape = statement.shape[:_LONGEST]
        has_failed = has_failed or bool(_FAILS.search(shape) and _guard(block))
        returns = _RETURN.match(shape) and statement.line < last_check and not has_failed
        if returns or (_SMOTHERS.match(shape) and not _raises(statement)):
            yield statement
        elif "t.Run(" in shape or not _FUNCTION.search(shape):
            yield from _escapes(statement, last_check)


def _raises(handler: Statement) -> bool:
    return any(re.match(r"raise\b|\w+\.fail\(", each.shape) for each in handler.body)
