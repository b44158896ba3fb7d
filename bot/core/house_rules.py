"""A team's own instructions for agents, and which of them concern which files."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from bot.core.globs import matcher
from bot.core.text import counted
from bot.core.values import Value

MAX_RULE_CHARACTERS = 20_000
MAX_CHARACTERS_IN_ALL = 50_000
EVERY_FILE = "every file"
_MOST_NAMED = 10


class HouseRule(Value):
    path: str
    scope: str  # the files that it speaks for, as a phrase: "every file", "files under web/"
    text: str


class Scope(Value):
    """The files in a folder or else those that match. With neither, every file."""

    folder: str = ""  # with its final slash
    globs: tuple[str, ...] = ()

    @property
    def breadth(self) -> tuple[bool, int]:
        """Sorts the general before the particular."""
        return bool(self.globs), self.folder.count("/")

    @property
    def phrase(self) -> str:
        if self.globs:
            return f"files that match {_some(self.globs)}"
        return f"files under {self.folder}" if self.folder else EVERY_FILE

    def covers_any(self, paths: Sequence[str]) -> bool:
        if self.globs:
            return any(map(_matcher(self.globs), paths))
        return not self.folder or any(path.startswith(self.folder) for path in paths)


class Page(Value):
    """One file's text, as far as it was kept, for one scope."""

    path: str
    scope: Scope
    text: str
    length: int  # of the whole text

    def within(self, room: int) -> str:
        if (missing := self.length - min(room, len(self.text))) <= 0:
            return self.text
        return f"{self.text[:room]}\n[Cut for length: {counted(missing, 'character')} left out.]"


class Rulebook(Value):
    pages: tuple[Page, ...] = ()
    waypoints: tuple[str, ...] = ()  # symlinks, files that only import, and imports yet to exist

    @property
    def paths(self) -> frozenset[str]:
        """Every file that its rules came from or through: to edit one is to edit them."""
        return frozenset({*self.waypoints, *(page.path for page in self.pages)})

    def concerning(self, paths: Iterable[str]) -> tuple[HouseRule, ...]:
        """General rules come first. A text that is reached in several ways is given once."""
        listed = list(paths)
        copies: dict[str, list[Page]] = {}
        for page in sorted(self.pages, key=lambda page: page.scope.breadth):
            if page.scope.covers_any(listed):
                copies.setdefault(page.text, []).append(page)
        rules, unseen, room = [], [], MAX_CHARACTERS_IN_ALL
        for first, *others in copies.values():
            if room > 0:
                scope = _joined([first.scope, *(other.scope for other in others)])
                rules.append(HouseRule(path=first.path, scope=scope, text=first.within(room)))
            else:
                unseen.append(first.path)
            room -= len(first.text)
        if unseen:
            note = f"[Left out for length: {_some(unseen)}.]"
            rules[-1] = rules[-1].but(text=f"{rules[-1].text}\n{note}")
        return tuple(rules)


def _joined(scopes: Sequence[Scope]) -> str:
    phrases = dict.fromkeys(scope.phrase for scope in scopes)
    return EVERY_FILE if EVERY_FILE in phrases else " and ".join(phrases)


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


@lru_cache(maxsize=1024)
def _matcher(globs: tuple[str, ...]) -> Callable[[str], bool]:
    return matcher(globs)
