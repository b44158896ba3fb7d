"""Files that are tied by their names and places alone."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from posixpath import basename, dirname, splitext

from bot.analysis.leads.hints import Clue, Hint, Kind
from bot.analysis.leads.syntax import module_of
from bot.core.diff import FileChange
from bot.core.paths import is_test

_TEST_AFFIX = re.compile(r"\btests?_|(?:[-_](?:tests?|spec)|(?<=[a-z\d])(?:Tests?|IT))(?=\.)")
_MOST_NAMESAKES = 8
_SIBLINGS_EACH_SIDE = 3


class Kin:
    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_place: dict[tuple[str, str], list[str]] = defaultdict(list)
        for path in sorted(paths):
            self._by_place[_place(path)].append(path)
            for name in _names(path):
                self._by_name[name].append(path)

    def namesakes(self, file: FileChange) -> Iterator[Hint]:
        named = (self._by_name.get(name, []) for name in _names(file.old_path))
        few = next((paths for paths in named if len(paths) <= _MOST_NAMESAKES), [])
        others = [path for path in few if path != file.path]
        for path in others:
            kind = Kind.NAMESAKE
            if is_test(path) != is_test(file.path):
                kind = Kind.TEST if is_test(path) else Kind.TESTED
            yield Hint(path, kind, file.path, 1 / len(others))

    def siblings(self, file: FileChange) -> Iterator[Clue]:
        """Wherever a new file's siblings are listed, it may have to be listed too."""
        if file.status != "added" or is_test(file.path):
            return
        paths = self._by_place.get(_place(file.path), [])
        at = bisect_left(paths, file.path)
        nearest = paths[max(0, at - _SIBLINGS_EACH_SIDE) : at + _SIBLINGS_EACH_SIDE + 1]
        for path in nearest:
            if path != file.path:
                yield Clue(module_of(path), Kind.REGISTRY, file.path, 1 / len(nearest))


def _names(path: str) -> tuple[str, str, str]:
    """What it shares with its test: a name, and narrower ones for when that is common."""
    folder = dirname(path)
    name = re.sub("[-_]", "", module_of(f"{folder}/{_TEST_AFFIX.sub('', basename(path))}")).lower()
    return name, f"{basename(folder)}/{name}", f"/{folder}/{name}"


def _place(path: str) -> tuple[str, str]:
    return dirname(path), splitext(path)[1]
