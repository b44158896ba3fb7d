"""A repository: its git objects, its issues and pull requests, and what a push does to them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from bot.simulator.github import payloads
from bot.simulator.github.account import Account
from bot.simulator.github.ci import Ci
from bot.simulator.github.git import Commit, Git
from bot.simulator.github.merging import MergeQueue
from bot.simulator.github.person import Person
from bot.simulator.github.records import CheckRun, Issue, Label, Pull, Record
from bot.simulator.github.site import Site
from bot.simulator.github.timeline import Pushed
from bot.simulator.github.webhooks import Delivery

Role = Literal["admin", "maintain", "write", "triage", "read", "none"]


class Repository(Record):
    def __init__(
        self, site: Site, full_name: str, default_branch: str, upstream: Repository | None = None
    ) -> None:
        super().__init__()
        self.site = site
        self.full_name = full_name
        self.owner, self.name = full_name.split("/")
        self.default_branch = default_branch
        self.upstream = upstream
        self.private = True
        self.allows_drafts = True
        self.roles: dict[str, Role] = {}
        self.labels: dict[str, Label] = {}
        self.issues: dict[int, Issue] = {}
        """By number, with the pull requests, as on GitHub."""
        self.check_runs: list[CheckRun] = []
        """The App's own. Those of the repository's workflows are in `ci`."""
        self.ci = Ci(self)
        self.awaited: set[str] = set()
        """Commits whose check shows as pending after a Re-run, until the App reports again."""
        self.queue = MergeQueue(self)
        self.deleted = False
        self.pushes: list[Pushed] = []
        self._forks: dict[str, Repository] = {}

        self.path = site.folder / f"{full_name}.git"
        if self.path.exists():  # One that was renamed keeps its folder.
            self.path = self.path.with_suffix(f".{self.id}.git")
        self.path.mkdir(parents=True)
        self.git = Git(self.path)
        if upstream:
            self.git("clone", "--bare", "--shared", "--single-branch", str(upstream.path), ".")
        else:
            self.git("init", "--bare", "--template=", f"--initial-branch={default_branch}")

    def __repr__(self) -> str:
        return f"Repository({self.full_name!r})"

    @property
    def clone_url(self) -> str:
        return f"{self.site.url}/{self.full_name}.git"

    @property
    def branches(self) -> list[str]:
        return self.git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split("\n")[
            :-1
        ]

    @property
    def pulls(self) -> list[Pull]:
        """Open and closed, oldest first."""
        with self.site.lock:
            return [issue for issue in self.issues.values() if isinstance(issue, Pull)]

    @property
    def open_pulls(self) -> list[Pull]:
        return [pull for pull in self.pulls if pull.state == "open"]

    def tip(self, branch: str) -> str:
        return self.git("show-ref", "--verify", "--hash", f"refs/heads/{branch}").strip()

    def read(self, ref: str, path: str) -> str:
        return self.git("cat-file", "blob", f"{ref}:{path}")

    def files(self, ref: str) -> list[str]:
        return self.git("ls-tree", "-r", "-z", "--name-only", ref).split("\0")[:-1]

    def commits(self, ref: str) -> list[Commit]:
        """Oldest first. `ref` may be a range, such as `main..topic`."""
        return self.git.log(ref)

    def checks(self, sha: str) -> list[CheckRun]:
        """Oldest first."""
        return [run for run in self.check_runs if run.head_sha == sha]

    def person(self, login: str, role: Role = "write") -> Person:
        """Someone who acts here. Naming a login again changes that person's role."""
        self.roles[login] = role
        return Person(self, login)

    def fork(self, owner: str) -> Repository:
        """The fork that `owner` has, made on first use. The App is not installed on it."""
        if owner not in self._forks:
            name = f"{owner}/{self.name}"
            self._forks[owner] = Repository(self.site, name, self.default_branch, upstream=self)
        return self._forks[owner]

    def rename(self, full_name: str) -> None:
        """With another owner it is a transfer, to an account that the installation covers too."""
        with self.site.lock:
            self.site.former_names[self.full_name] = self.site.repositories.pop(self.full_name)
            self.site.repositories[full_name] = self
            self.full_name = full_name
            self.owner, self.name = full_name.split("/")

    def announce(self, event: str, action: str | None, sender: str, **details: object) -> None:
        payload = {
            **({"action": action} if action else {}),
            **details,
            "repository": payloads.repository(self),
            "sender": payloads.user(sender),
            "installation": {"id": self.site.installation.id},
        }
        if self.site.installation.state == "active":
            self.site.outbox.send(Delivery(event, payload))

    @contextmanager
    def receiving_push(self, pusher: str) -> Iterator[None]:
        """Credit `pusher` with every ref that moves inside the block."""
        with self.site.lock:
            before = self.git.refs()
            yield
            after = self.git.refs()
            known = [f"^{sha}" for ref, sha in before.items() if ref.startswith("refs/heads/")]
            for ref in sorted({*before, *after}):
                old, new = before.get(ref), after.get(ref)
                if old != new:
                    fast_forward = not old or bool(new and self.git.is_ancestor(old, new))
                    commits = self.git.log(new, *known) if new else []
                    subjects = tuple(commit.subject for commit in commits)
                    self._record(Pushed(pusher, ref, old, new, fast_forward, subjects))

    def _record(self, push: Pushed) -> None:
        self.pushes.append(push)
        self.site.timeline.append(push)
        if not self.upstream:
            self.announce("push", None, push.actor, **payloads.push(push))
        target = self.upstream or self
        for pull in target.open_pulls:
            is_head = pull.head_repository is self and pull.branch == push.branch
            is_base = target is self and pull.base == push.branch
            if push.after is None and (is_head or is_base):
                Account(target, push.actor).closes(pull)
            elif is_head:
                target.queue.remove(pull, push.actor)
                pull.catch_up()
                moved = {"before": push.before, "after": push.after}
                Account(target, push.actor).announce(pull, "synchronize", **moved)
