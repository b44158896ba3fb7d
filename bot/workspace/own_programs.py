"""Programs that a checkout's own .git/config names. The user's config may run them; it may not."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bot.core.errors import GatecrewError
from bot.workspace.process import GitError, run_git

_FILTER = re.compile(r"filter\.(?P<name>.*)\.(clean|smudge|process)|lfs\.extension\..*")
_ON_FETCH = re.compile(
    r"core\.(sshcommand|askpass|gitproxy|alternaterefscommand)|credential\.(.*\.)?helper"
    r"|remote\..*\.(uploadpack|vcs)|protocol\.(.*\.)?allow"
)
_FILTER_FAILED = re.compile(r"fatal: (?P<path>.*): clean filter '(?P<name>.*)' failed")


@dataclass(frozen=True)
class OwnPrograms:
    filters: frozenset[str]
    on_fetch: frozenset[str]

    @classmethod
    def of(cls, folder: Path) -> "OwnPrograms":
        listing = os.fsdecode(run_git(folder, "config", "--list", "--show-scope", "-z"))
        fields = iter(listing.split("\0")[:-1])
        own: set[str] = set()
        users: set[str] = set()
        for scope, setting in zip(fields, fields, strict=True):
            (own if scope in ("local", "worktree") else users).add(setting)
        keys = {setting.partition("\n")[0] for setting in own - users}
        filters = filter(None, map(_FILTER.fullmatch, keys))
        return cls(
            frozenset("lfs" if each["name"] is None else each["name"] for each in filters),
            frozenset(filter(_ON_FETCH.fullmatch, keys)),
        )

    @property
    def disabled(self) -> dict[str, str]:
        """Git's environment. A filter keeps its `required`, by which git refuses to do without."""
        keys = [f"filter.{name}.{kind}" for name in self.filters for kind in ("clean", "process")]
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        env = {"GIT_CONFIG_COUNT": str(first + len(keys))}
        for number, key in enumerate(keys, first):
            env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": ""}
        # Some of these cannot be overridden, so nothing is fetched.
        return env | ({"GIT_ALLOW_PROTOCOL": ""} if self.on_fetch else {})

    @property
    def why_no_fetch(self) -> str:
        keys = ", ".join(sorted(self.on_fetch))
        return keys and f"Gatecrew obeys {keys} only in your own git config, not in a checkout's"

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except GitError as error:
            failed = _FILTER_FAILED.search(error.output)
            if not failed or failed["name"] not in self.filters:
                raise
            raise GatecrewError(
                f"{failed['path']} needs the filter `{failed['name']}`, and Gatecrew runs none "
                "that a checkout defines. Stage the file with `git add`, or define the filter in "
                "your own git config."
            ) from None
