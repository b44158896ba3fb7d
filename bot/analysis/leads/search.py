"""From clues to the files that hold them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cache, reduce
from operator import and_

from bot.analysis.leads.hints import BREAKING, DEFINING, Clue, Hint, Kind
from bot.analysis.leads.page import Page
from bot.analysis.leads.syntax import module_of, words_in
from bot.core.paths import is_source

_COMMON = 100  # a term in more files than this tells nothing
_MOST_DEFINITIONS = 12
_MOST_HINTS = 3000
_SIGN_OF_CLOSENESS = 1.35
_NOWHERE: Set[str] = frozenset()


class Index:
    """Which files hold and define the clues' words, from one pass over them all."""

    def __init__(self, pages: Mapping[str, Page], clues: Iterable[Clue]) -> None:
        self._pages = pages
        self._modules = {path: module_of(path) for path in pages}
        terms = {*(clue.term for clue in clues), *self._modules.values()}
        wanted = set(words_in(" ".join(terms)))
        self._holders: dict[str, list[str]] = defaultdict(list)  # far smaller than sets
        self._definers: dict[str, set[str]] = defaultdict(set)
        for path, page in pages.items():
            for word in wanted.intersection(words_in(page.product)):
                self._holders[word].append(path)
            for name in wanted.intersection(page.defined_at.values() if is_source(path) else ()):
                self._definers[name].add(path)
        self._found: dict[str, Set[str]] = {}

    def hints(self, clues: Iterable[Clue]) -> Iterator[Hint]:
        """A clue's strength is shared among the files that hold it, and the best are followed."""
        found = ((clue, self._paths(clue)) for clue in clues)
        trails = [(_share(clue, len(paths)), clue, paths) for clue, paths in found if paths]
        trails.sort(key=lambda trail: -trail[0] * trail[1].kind.weight)
        closeness, room = cache(self._closeness), _MOST_HINTS
        for share, (term, kind, origin, _), paths in trails:
            if (room := room - len(paths)) < 0:
                return
            for path in paths:
                yield Hint(path, kind, origin, share * closeness(origin, path), term)

    def _paths(self, clue: Clue) -> Set[str]:
        if clue.kind in DEFINING:
            return self._defining(clue)
        paths = self._holding(clue.term)
        if len(paths) > _COMMON and clue.kind in (*BREAKING, Kind.CALLER):
            paths = paths & self._holding(module_of(clue.origin))
        return paths if len(paths) <= _COMMON else _NOWHERE

    def _defining(self, clue: Clue) -> Set[str]:
        paths = self._definers.get(clue.term, _NOWHERE)
        if clue.kind is Kind.OVERRIDER:
            return paths - {clue.origin} if len(paths) <= _COMMON else _NOWHERE
        if clue.origin in paths:
            return {clue.origin}
        return paths if len(paths) <= _MOST_DEFINITIONS else _NOWHERE

    def _holding(self, term: str) -> Set[str]:
        if term not in self._found:
            self._found[term] = self._search(term)
        return self._found[term]

    def _search(self, term: str) -> Set[str]:
        words = words_in(term)
        if words == [term]:
            return frozenset(self._holders.get(term, ()))
        words.sort(key=lambda word: len(self._holders.get(word, ())))
        if not words or len(self._holders.get(words[0], ())) > 2 * _COMMON:
            return _NOWHERE
        candidates = reduce(and_, map(self._holding, words[:3]))
        return {path for path in candidates if term in self._pages[path].product}

    def _closeness(self, origin: str, path: str) -> float:
        """The same name more likely means the same thing in files that know of each other."""
        signs = (
            origin.rpartition("/")[0] == path.rpartition("/")[0],
            origin in self._holding(self._modules[path]),
            path in self._holding(self._modules.get(origin, "")),
        )
        return _SIGN_OF_CLOSENESS ** sum(signs)


def _share(clue: Clue, holders: int) -> float:
    """What a change may have broken matters in each place, however many there are."""
    return clue.strength / float(holders ** (0.6 if clue.kind in BREAKING else 1))
