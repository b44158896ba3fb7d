"""From a test as its runner names it to the test as it is written."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from bot.analysis.qa.results import Case
from bot.analysis.tampering import cases

Definition = cases.Case

_GO_SUBTEST = re.compile(r"((?:Test|Example|Fuzz)\w*)/.*")
_VARIANT = re.compile(r"(?<=\w)\[.*| \((doc|\d+)\)")
_PLACEHOLDER = re.compile(r"(?:%[a-z#%]|\$\{.*?\}|\$[\w.]+|\\.)+")
_MOST_PLACEHOLDERS = 3  # more would be slow to match


class Definitions:
    """Those of the changed files, on one side of a change."""

    def __init__(self, written: Iterable[Definition], renamed: dict[str, str]) -> None:
        self._renamed = renamed
        self._by_path = defaultdict[str | None, list[Definition]](list)
        self._found: dict[str, list[Definition]] = {}
        for each in written:
            self._by_path[each.path].append(each)
            self._by_path[None].append(each)  # where a runner names no file, any will do

    def of(self, test: Case) -> list[Definition]:
        """The one that fits its name best, or those that fit equally well."""
        if test.id not in self._found:
            fits = {
                each: (found.end() >= len(family(test)), *_fit(each, test.name))
                for each in self._by_path[self._renamed.get(test.path or "", test.path)]
                if (found := naming(each).search(test.name))
            }
            best = max(fits.values(), default=None)
            self._found[test.id] = [each for each in fits if fits[each] == best]
        return self._found[test.id]


def naming(test: Definition) -> re.Pattern[str]:
    """Finds it in a reported name. The groups hold what tells its variants apart."""
    return _pattern(test.name)


@lru_cache(maxsize=4096)
def _pattern(title: str) -> re.Pattern[str]:
    parts = _PLACEHOLDER.split(" ".join(title.split()))
    if len(parts) > _MOST_PLACEHOLDERS + 1:
        parts[_MOST_PLACEHOLDERS:-1] = []
    text = "(.*)".join(map(re.escape, parts))
    return re.compile(rf"(?<![^ :/]){text}(?=($|(?:[/\[(]|::| [>(]).*))")


def _fit(test: Definition, name: str) -> tuple[int, int, int]:
    named = sum(suite in name for suite in test.suites)
    return named - len(test.suites), len(_PLACEHOLDER.sub("", test.name)), named


def family(test: Case) -> str:
    """The name that a test shares with its variants for other parameters."""
    return _VARIANT.sub("", _GO_SUBTEST.sub(r"\1", test.name))
