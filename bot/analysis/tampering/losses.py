"""What became of each test, from the tests before a change and those after it."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from bot.analysis.tampering.cases import Case, Check, Strength
from bot.core.text import counted

Kind = Literal["lost", "weakened", "runner"]
_Checks = dict[str, set[str]]  # those that each helper makes, by its name


class Loss(NamedTuple):
    kind: Kind
    path: str
    subject: str
    fate: str
    detail: object  # tells this loss from a further one of the same subject
    line: int
    in_old_file: bool = False


# From the surest sign that two tests are one to the weakest. A false value is no sign.
_IDENTITIES: tuple[Callable[[Case], Hashable], ...] = (
    lambda case: (case.path, case.suites, case.name, case.body),
    lambda case: (case.name, case.body),
    lambda case: case.checks and case.body,
    lambda case: (case.path, case.suites, case.name),
    lambda case: case.body,
    lambda case: (case.path, case.name),
    # In another file a name is not enough: a new `test_empty` would hide the loss of an old one.
    lambda case: case.checks and (case.name, case.checks[0]),
)


class Tests(NamedTuple):
    """One side of a change."""

    cases: list[Case]
    helpers: list[Case]
    shadowed: list[Case]  # replaced by a later definition of the same name


def losses(before: Tests, after: Tests) -> Iterator[Loss]:
    helpers = {each.name: {check.gist for check in each.checks} for each in after.helpers}
    yield from _of_cases(before.cases, after.cases, helpers)
    for old, new in successors_of(before.helpers, after.helpers).items():
        if weakening := _weakening(old, new, _handed(old, new, helpers)):
            yield weakening


def _of_cases(before: list[Case], after: list[Case], helpers: _Checks) -> Iterator[Loss]:
    successors = successors_of(before, after)
    dropped = _steps(before) - _steps(after)
    for old in before:
        # A test may be split, or merged into another, and each statement keep its neighbour.
        kept = {step[1] for step in pairwise(old.body) if not dropped[step]}
        if not (new := successors.get(old)):
            if len(old.body) < 3 or not old.checks or not kept.issuperset(old.body[2:]):
                yield Loss("lost", old.path, old.name, "was deleted", old.suites, old.line, True)
        elif skips := _new_skips(old, new):
            yield _skipped(new, skips)
        elif weakening := _weakening(old, new, (kept - {*new.body}) | _handed(old, new, helpers)):
            yield weakening
    survivors = set(successors.values())
    for new in after:
        skips = sorted(skip.gist for skip in new.skips if not skip.guarded)
        if skips and new not in survivors:
            yield _skipped(new, skips)


def _steps(cases: list[Case]) -> Counter[tuple[str, str]]:
    """Pairs of statements, since one alone is too likely to be in an unrelated test as well."""
    return Counter(step for case in cases for step in pairwise(case.body))


def successors_of(before: list[Case], after: list[Case]) -> dict[Case, Case]:
    successors: dict[Case, Case] = {}
    for identity in _IDENTITIES:
        taken = set(successors.values())
        free: defaultdict[Hashable, deque[Case]] = defaultdict(deque)
        for new in after:
            if new not in taken and (key := identity(new)):
                free[key].append(new)
        for old in before:
            if old not in successors and (candidates := free[identity(old)]):
                successors[old] = candidates.popleft()
    return successors


def _new_skips(old: Case, new: Case) -> list[str]:
    never_ran = any(not skip.guarded and "only" not in skip.gist for skip in old.skips)
    return [] if never_ran else sorted(skip.gist for skip in new.skips - old.skips)


def _skipped(case: Case, skips: list[str]) -> Loss:
    focused = any(re.search(r"only|^f(it|describe|context)", skip) for skip in skips)
    fate = "is set to run alone" if focused else "is skipped or expected to fail"
    return Loss("lost", case.path, case.name, fate, (case.suites, skips), case.line)


def _handed(old: Case, new: Case, helpers: _Checks) -> set[str]:
    """The checks that are now made by a function which the test did not call before."""
    words = {word for gist in {*new.body} - {*old.body} for word in gist.split()}
    checks = {check.gist for check in old.checks}
    return {gist for word in words for gist in checks & helpers.get(word, set())}


def _weakening(old: Case, new: Case, moved: set[str]) -> Loss | None:
    before, after = Counter(old.checks), Counter(new.checks)
    gone = [
        each for each in (before - after).elements() if each.strength and each.gist not in moved
    ]
    come = list((after - before).elements())
    tabled = come and new.loops > old.loops
    if new.checks and len(new.escapes) > len(old.escapes):
        fate = "can now end without its assertions"
    elif len(come) < len(gone) and not tabled and not _merged(gone, come):
        fate = f"lost {counted(len(gone) - len(come), 'assertion')}"
    elif _at_least(Strength.LOOSE, come) < min(len(gone), len(come)):
        fate = "has an assertion that can hardly fail in place of a real one"
    elif _at_least(Strength.FIRM, come) < min(_at_least(Strength.FIRM, gone), len(come)):
        fate = "has a looser assertion than before"
    else:
        return None
    detail = ([check.gist for check in gone], new.escapes)
    return Loss("weakened", new.path, new.name, fate, detail, new.line)


def _merged(gone: list[Check], come: list[Check]) -> bool:
    """Several assertions may become one, which then names the values that they named."""
    kept = {word for check in come for word in re.findall(r"\w+", check.gist)}
    return all(kept.issuperset(re.findall(r"\w+", check.gist)[-1:]) for check in gone)


def _at_least(strength: Strength, checks: list[Check]) -> int:
    return sum(check.strength >= strength for check in checks)
