"""From clues to the files that hold them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from posixpath import dirname

from bot.analysis.leads.hints import DEFINING, Clue, Hint, Kind
from bot.analysis.leads.page import Page, module_of, words_in
from bot.core.paths import is_source

_COMMON = 60  # a term in more files than this tells nothing
_MOST_DEFINITIONS = 12
_MOST_CLUES = 400
_DILUTION = 0.7
_STRANGER = 0.4
_FOREIGN = 0.5


class Index:
    def __init__(self, pages: Mapping[str, Page], clues: Iterable[Clue]) -> None:
        self._pages = pages
        self._modules = {path: words_in(module_of(path)) for path in pages}
        wanted = set(words_in(" ".join({clue.term for clue in clues})))
        self._holders: dict[str, list[str]] = defaultdict(list)
        self._definers: dict[str, list[str]] = defaultdict(list)
        self._phrases: dict[str, list[str]] = {}
        for path, page in pages.items():
            for word in wanted & page.words:
                self._holders[word].append(path)
            if is_source(path):
                for name in wanted.intersection(page.definitions):
                    self._definers[name].append(path)

    def hints(self, clues: Sequence[Clue]) -> Iterator[Hint]:
        """A clue's strength is shared among the files that hold it, and the best are followed."""
        trails = []
        for clue in clues:
            if paths := self._paths(clue):
                trails.append((clue.strength / len(paths) ** _DILUTION, clue, paths))
        trails.sort(key=lambda trail: -trail[0] * trail[1].kind.weight)
        for strength, clue, paths in trails[:_MOST_CLUES]:
            for path in paths:
                closeness = self._closeness(clue.origin, path)
                yield Hint(path, clue.kind, clue.origin, strength * closeness, clue.term)

    def _paths(self, clue: Clue) -> list[str]:
        if clue.kind in DEFINING:
            paths = self._definers.get(clue.term, [])
            if clue.kind is Kind.OVERRIDER:
                return (
                    [path for path in paths if path != clue.origin] if len(paths) <= _COMMON else []
                )
            if clue.origin in paths:
                return [clue.origin]
            return paths if len(paths) <= _MOST_DEFINITIONS else []
        paths = self._holding(clue.term)
        return paths if len(paths) <= _COMMON else []

    def _holding(self, term: str) -> list[str]:
        if term.isidentifier():
            return self._holders.get(term, [])
        if term not in self._phrases:
            words = words_in(term)
            rarest = min((self._holders.get(word, []) for word in words), key=len, default=[])
            pages = (self._pages[path] for path in rarest if len(rarest) <= 4 * _COMMON)
            self._phrases[term] = [
                page.path for page in pages if page.words.issuperset(words) and term in page.text
            ]
        return self._phrases[term]

    def _closeness(self, origin: str, path: str) -> float:
        """The same name more likely means the same thing in files that know of each other."""
        if origin not in self._pages:
            return 1
        if (
            dirname(origin) == dirname(path)
            or self._names(origin, path)
            or self._names(path, origin)
        ):
            return 1
        return _STRANGER

    def _names(self, path: str, other: str) -> bool:
        return self._pages[path].words.issuperset(self._modules[other])
