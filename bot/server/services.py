"""The server's long-lived parts, and the crew that each job is given from them."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bot.agents.bench import Bench, Model
from bot.core.budget import Cap
from bot.core.config import Policy
from bot.core.events import Origin, Proposal
from bot.flows.crew import Crew
from bot.flows.on_github import GitHubPublisher
from bot.github.app import App
from bot.github.repository import GitHubRepository
from bot.server.fleet import Worker
from bot.store.database import Engine
from bot.store.ledger import StoredLedger
from bot.store.runs import Runs
from bot.workspace import upkeep
from bot.workspace.remote import Remote
from bot.workspace.repository import Repository
from bot.workspace.sandbox import Sandbox


@dataclass(frozen=True)
class Services:
    home: Path
    database: Engine
    worker: Worker
    app: App
    model: Model
    sandbox: Sandbox
    policy: Policy
    daily_cap: Cap
    quiet_seconds: float
    keep_days: int
    url: str | None  # at which people reach the pages
    # Open pull requests that needed no admission as of this letter. Forgetting one costs a request.
    trusted_keys: dict[str, int] = field(default_factory=dict)

    def github(
        self, origin: Origin, pinned: Mapping[int, Proposal] | None = None
    ) -> closing[GitHubRepository]:
        return closing(GitHubRepository(self.app, origin, pinned))

    def remote(self, origin: Origin) -> Remote:
        upkeep.keep(path := self.folder(origin) / "mirror.git")
        mirror = Repository.at(path)
        return Remote(mirror, origin.clone_url, self.app.access(origin))

    def folder(self, origin: Origin) -> Path:
        return self.home / "repositories" / str(origin.id)

    def runs(self, origin: Origin) -> Runs:
        return Runs(self.database, origin.id, fence=self.worker.check_ownership)

    def ledger(self, origin: Origin) -> StoredLedger:
        return StoredLedger(self.database, origin, self.daily_cap)

    @contextmanager
    def crew(
        self, key: str, origin: Origin, bench: Bench, pinned: Mapping[int, Proposal] | None
    ) -> Iterator[Crew]:
        remote, runs = self.remote(origin), self.runs(origin)
        with self.github(origin, pinned) as github:
            publisher = GitHubPublisher(github, remote, self.ledger(origin), runs.open_at, self.url)
            yield Crew(bench, publisher, self.policy, save=partial(runs.save, key))
