"""Files that are tied by their names and places alone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from posixpath import dirname, splitext

from bot.analysis.leads.hints import Clue, Hint, Kind
from bot.analysis.leads.page import module_of
from bot.core.diff import FileChange
from bot.core.paths import is_test

_TEST_AFFIX = re.compile(r"^tests?_|[-_](tests?|spec)$|(?<=[a-z\d])(Tests?|IT)$")
_MOST_NAMESAKES = 8
_MOST_SIBLINGS = 6


class Kin:
    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_place: dict[tuple[str, str], list[str]] = defaultdict(list)
        for path in paths:
            self._by_name[_name(path)].append(path)
            self._by_place[_place(path)].append(path)

    def namesakes(self, file: FileChange) -> Iterator[Hint]:
        others = [path for path in self._by_name.get(_name(file.old_path), []) if path != file.path]
        for path in others if len(others) <= _MOST_NAMESAKES else ():
            kind = Kind.NAMESAKE
            if is_test(path) != is_test(file.path):
                kind = Kind.TEST if is_test(path) else Kind.TESTED
            yield Hint(path, kind, file.path, 1 / len(others))

    def siblings(self, file: FileChange) -> Iterator[Clue]:
        """Wherever a new file's siblings are listed, it may have to be listed too."""
        if file.status == "added" and not is_test(file.path):
            others = [
                p
                for p in self._by_place.get(_place(file.path), [])[: _MOST_SIBLINGS + 1]
                if p != file.path
            ]
            for path in others:
                yield Clue(module_of(path), Kind.REGISTRY, file.path, 1 / len(others))


def _name(path: str) -> str:
    return _TEST_AFFIX.sub("", module_of(path)).lower().replace("-", "").replace("_", "")


def _place(path: str) -> tuple[str, str]:
    return dirname(path), splitext(path)[1]
