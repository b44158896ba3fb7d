"""What an analyser finds, before anyone has asked whether it is new, silenced or one of many."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property

from bot.analysis.static.source import Source
from bot.core.scan import Aspect

_LAYOUT = re.compile(r"""[\s"'`,;()]""")


@dataclass(frozen=True)
class Fault:
    """A kind of problem, in the words that a person reads."""

    aspect: Aspect
    title: str
    body: str
    remedy: str

    def about(self, **facts: object) -> "Fault":
        title, body, remedy = (
            text.format(**facts) for text in (self.title, self.body, self.remedy)
        )
        return replace(self, title=title, body=body, remedy=remedy)


@dataclass(frozen=True, eq=False)
class Suspect:
    rule: str
    fault: Fault
    source: Source
    lines: range  # empty if it concerns no line
    # These two tell it from others of its rule, and are never shown: they may hold a secret.
    subject: str = ""  # a different subject is a different fault
    code: str = ""  # whereas this may be edited a little
    blocks: bool = False
    suppressed: bool = False  # by a comment that only its own tool knows

    @cached_property
    def shape(self) -> str:
        """The code, without what a formatter might change."""
        return _LAYOUT.sub("", self.code)

    @property
    def on_changed_lines(self) -> bool:
        return self.source.touches(self.lines)


# What an analyser found in each file that it could read.
Readings = dict[Source, list[Suspect]]


@dataclass(frozen=True)
class Result:
    suspects: Sequence[Suspect] = ()  # those that the change introduced
    read: Set[Source] = frozenset()
