"""The state that every repository and every request shares."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING

from bot.simulator.github import payloads
from bot.simulator.github.installation import Installation, Token
from bot.simulator.github.limits import Meter
from bot.simulator.github.records import now
from bot.simulator.github.refusal import found
from bot.simulator.github.registration import Registration
from bot.simulator.github.timeline import Entry
from bot.simulator.github.webhooks import Delivery, Outbox

if TYPE_CHECKING:
    from bot.simulator.github.repository import Repository


@dataclass
class Site:
    folder: Path
    outbox: Outbox
    url: str = ""
    registration: Registration = field(default_factory=Registration)
    installation: Installation = field(default_factory=Installation)
    repositories: dict[str, Repository] = field(default_factory=dict)
    """Those that the App is installed on, by full name. Forks are not among them."""
    former_names: dict[str, Repository] = field(default_factory=dict)
    """Each redirects, until another repository takes it."""
    meter: Meter = field(default_factory=Meter)
    timeline: list[Entry] = field(default_factory=list)
    lock: RLock = field(default_factory=RLock)

    def authenticate(self, value: str | None, *, reading: bool) -> Token:
        """With no token, the public repositories can be read."""
        public = [repo.id for repo in self.repositories.values() if not repo.private]
        if value is None and reading and public:
            readable = dict.fromkeys(("metadata", "contents", "issues", "pull_requests"), "read")
            return Token("", public, readable, now(), login="")
        return self.installation.authenticate(value)

    def visible_to(self, token: Token) -> dict[str, Repository]:
        return {
            name: repo
            for name, repo in self.repositories.items()
            if token.repositories is None or repo.id in token.repositories
        }

    def repository(self, token: Token, owner: str, name: str) -> Repository:
        return found(self.visible_to(token).get(f"{owner}/{name}"))

    def install(self) -> None:
        self.installation.state = "active"
        listed = [payloads.repository_in_brief(repo) for repo in self.repositories.values()]
        self.announce("installation", "created", repositories=listed)

    def announce(self, event: str, action: str, **details: object) -> None:
        """Of the installation as a whole."""
        installation, sender = payloads.installation(self), payloads.user(self.registration.owner)
        payload = {"action": action, **details, "installation": installation, "sender": sender}
        self.outbox.send(Delivery(event, payload))
