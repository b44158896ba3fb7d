"""What agents work with: the services that they share, and each one's own desk."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeVar

from bot.core.budget import Ledger, Prices
from bot.core.delegation import Delegation, Edits
from bot.core.diff import Diff
from bot.core.durable import Durable
from bot.core.errors import OutageError
from bot.core.patience import Fault, ModelOutageError, Patience
from bot.core.shelf import Shelf
from bot.core.stints import Journal
from bot.model.messages import Prompt, Reply
from bot.workspace.repository import Repository
from bot.workspace.workshop import Installation, Workshop
from bot.workspace.worktree import Worktree

T = TypeVar("T")


class Model(Protocol):
    def input_ceiling(self, prompt: Prompt) -> int: ...
    def reply(self, prompt: Prompt) -> Reply: ...


class Source(Protocol):
    def __call__(self, *commits: str) -> Repository:
        """A repository on this machine that holds these commits."""


@dataclass(frozen=True)
class Bench:
    durable: Durable
    model: Model
    prices: Prices
    patience: Patience
    ledger: Ledger
    source: Source
    workshop: Workshop
    progress: Callable[[str, str], None]  # who, and what they are doing
    is_halted: Callable[[], bool] = lambda: False  # someone has just called the work off
    shelf: Shelf | None = None  # for work that `retry` can come back to
    journal: Journal | None = None  # for work that the pages show
    # Which agent, and whether it is now waiting out the model's faults.
    tell_of_delay: Callable[[str, bool], None] = lambda agent, is_delayed: None

    def patient_step(self, name: str, shape: object, action: Callable[[], T]) -> T:
        """One failed fetch, or a full disk, must not cost an agent all that it has done."""
        faults = []
        while True:
            try:
                return self.durable.step(name, shape, action)
            except OutageError as error:
                faults.append(Fault(reason=str(error), retry_after=error.wait or 0))
                try:
                    self.durable.sleep(self.patience.wait_after(faults))
                except ModelOutageError:
                    raise error from None  # in the middle of a turn, where nothing can pause


class Desk(ExitStack):
    """One agent's files. Only `edits` is state: the rest is made again on demand after a replay."""

    def __init__(self, bench: Bench, delegation: Delegation) -> None:
        super().__init__()
        self.bench = bench
        self.inputs = delegation.inputs
        self.limits = delegation.limits
        self.edits = self.inputs.start or Edits(parent=self.inputs.span.head)
        self._diffs: dict[str, Diff] = {}

    @cached_property
    def repository(self) -> Repository:
        span = self.inputs.span
        return self.bench.source(span.base, span.head, self.inputs.trusted)

    @cached_property
    def worktree(self) -> Worktree:
        return self.enter_context(self.bench.workshop.worktree(self.repository))

    @property
    def tree(self) -> str:
        """The files as they now stand, with this agent's edits."""
        return self.repository.rebuild(self.edits)

    @cached_property
    def installation(self) -> Installation:
        trusted = self.repository.with_texts(self.inputs.trusted, self.inputs.granted)
        return self.bench.workshop.set_up(self.repository, trusted, self.inputs.commands.setup)

    def diff(self) -> Diff:
        """The whole change, from the base to the files as they now stand."""
        if (tree := self.tree) not in self._diffs:
            self._diffs = {tree: self.repository.diff(self.inputs.span.base, tree)}
        return self._diffs[tree]
