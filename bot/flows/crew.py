"""What a flow works with. It reaches GitHub or a terminal only through `Publisher`."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Protocol, TypeVar

from bot.agents.bench import Bench
from bot.core.budget import Account
from bot.core.ci import CiReport
from bot.core.config import FEATURE_ACCOUNT, Policy, RepositoryConfig
from bot.core.errors import GatecrewError
from bot.core.outbox import Draft, Round
from bot.core.position import Position, Shown
from bot.core.run import Run
from bot.core.values import Request, Speaker, model_of
from bot.workspace.repository import Author, Repository

T = TypeVar("T")


class Publisher(Protocol):
    """Every method is called inside a step, and so must bear repeating."""

    @property
    def author(self) -> Author: ...

    def locate(self, run: Run) -> Position:
        """Find out where the change stands now."""

    def linked_issues(self, run: Run) -> tuple[Request, ...]:
        """Those that the change's description names."""

    def read_ci(self, run: Run) -> CiReport:
        """What the repository's own checks say of the head."""

    def push(self, run: Run, draft: Draft) -> int | None:
        """Put the commit on the run's branch. Returns its pull request, opened if need be."""

    def post(self, run: Run, round_: Round) -> None:
        """Publish a round, which `run` has already taken in."""

    def finish(self, run: Run) -> None:
        """Hand a finished feature over to people."""

    def show(self, run: Run) -> Shown:
        """Bring what people see up to date."""


@dataclass(frozen=True)
class Crew:
    bench: Bench
    publisher: Publisher
    policy: Policy
    save: Callable[[Run], None]
    is_paying: bool = False  # for agents, whose work a new turn would pay for again

    def step(self, name: str, shape: object, action: Callable[[], T]) -> T:
        take = self.bench.patient_step if self.is_paying else self.bench.durable.step
        return take(name, shape, action)

    def effect(self, name: str, action: Callable[[], None]) -> None:
        """A step with no result."""
        self.step(name, type(None), action)

    def now(self) -> datetime:
        return self.step("now", datetime, lambda: datetime.now(UTC).replace(microsecond=0))

    def is_overtaken(self, run: Run) -> bool:
        """Asked in the middle of long work, which an outage must not throw away."""
        try:
            now = self.bench.durable.step("locate", Position, lambda: self.publisher.locate(run))
        except GatecrewError:
            return False
        return now.span != run.at.span or not now.open

    def repository(self, run: Run, *more: str) -> Repository:
        return self.bench.source(run.at.span.head, run.at.trusted, *more)

    def trusted_tree(self, run: Run) -> str:
        """What set-up may see: the default branch, with the manifests that people approved."""
        trusted = run.at.trusted
        return self.repository(run).with_texts(trusted, run.granted) if run.granted else trusted

    def model(self, config: RepositoryConfig, role: Speaker) -> str:
        return model_of(role, self.policy.models_under(config))

    def account(self, config: RepositoryConfig, run: Run, role: Speaker, phase: str) -> Account:
        """Fixes to a person's pull request share one cap, and each commit's review has its own."""
        is_building = run.kind == "feature" or role == "developer"
        review = f"review of {run.at.span.head} into {run.at.base_branch}"
        return self.policy.account(
            config, run.id, FEATURE_ACCOUNT if is_building else review, phase
        )
