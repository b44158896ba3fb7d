"""Fetching from and pushing to the repository where people work."""

import os
import re
import threading
from base64 import b64encode
from collections import defaultdict
from pathlib import Path

from bot.core.access import RepositoryAccess
from bot.core.errors import GatecrewError, OutageError
from bot.workspace.process import GitError, line
from bot.workspace.repository import Repository

_fetch_locks: defaultdict[Path, threading.Lock] = defaultdict(threading.Lock)
# Receiving into a folder on this host must run none of its hooks and touch none of its files.
_QUIET_RECEIVER = (
    f"git -c core.hooksPath={os.devnull} -c receive.denyCurrentBranch=refuse "
    "-c receive.autogc=false -c core.alternateRefsCommand=true receive-pack"
)
_REFUSED = re.compile(r"\[remote rejected\]|returned error: 403")
# A fault of the host's, or a race with another push, is reported as a rejection too.
_PASSING = re.compile(
    r"\[remote rejected\] \((Internal Server Error|cannot lock ref|failed to update ref)"
)


class Remote:
    def __init__(
        self, mirror: Repository, url: str, access: RepositoryAccess | None = None
    ) -> None:
        self._mirror = mirror
        self._known_url = url
        self._access = access

    @property
    def _url(self) -> str:
        return self._access.clone_url if self._access else self._known_url

    def tips(self, *branches: str) -> dict[str, str]:
        """The commit of each branch that matches. A name may end in `*`."""
        listing = self._git("ls-remote", "--heads", "--", self._url, *map(_ref, branches))
        rows = (row.split("\t") for row in line(listing).split("\n") if row)
        return {ref.removeprefix("refs/heads/"): commit for commit, ref in rows}

    def obtain(self, *commits: str) -> Repository:
        """The mirror, with these commits and their history in it."""
        with _fetch_locks[self._mirror.path]:
            if missing := self._mirror.lacks(*set(commits)):
                wanted = [f"{commit}:refs/fetched/{commit}" for commit in missing]
                self._git("fetch", "--no-tags", "--no-write-fetch-head", "--", self._url, *wanted)
        return self._mirror

    def advance(self, branch: str, old: str | None, new: str) -> None:
        """Move a branch forward from exactly `old`, or create it if `old` is None."""
        if old and not self._mirror.is_ancestor(old, new):
            raise ValueError(f"{new} would overwrite {old}")
        # The lease only narrows a fast-forward. A plain push would undo a person's rewind, or
        # bring back a branch that they deleted.
        options = ["--porcelain", f"--force-with-lease={_ref(branch)}:{old or ''}"]
        if not self._access:
            options.append(f"--receive-pack={_QUIET_RECEIVER}")
        if self._access:
            self._access.check_ownership()
        self._git("push", *options, "--", self._url, f"{new}:{_ref(branch)}")

    def _git(self, *args: str) -> bytes:
        try:
            return self._mirror.git(*args, env=self._credentials())
        except GitError as error:
            if "(stale info)" in error.output:
                raise OutageError("The branch changed before Gatecrew could push to it.") from None
            if self._access:
                self._access.renew()  # git does not say plainly that a token has expired
            if _REFUSED.search(error.output) and not _PASSING.search(error.output):
                advice = (
                    " Check the branch's rules and the App's permissions." if self._access else ""
                )
                raise GatecrewError(f"git {args[0]} was refused.{advice}\n{error.output}") from None
            raise OutageError(f"git {args[0]} failed: {error.output}") from None

    def _credentials(self) -> dict[str, str]:
        """In one process's environment: not in its arguments, a URL or a file."""
        if not self._access:
            return {}
        secret = b64encode(f"x-access-token:{self._access.token}".encode()).decode()
        return {
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"http.{self._url}.extraHeader",
            "GIT_CONFIG_VALUE_0": f"Authorization: Basic {secret}",
        }


def _ref(branch: str) -> str:
    return f"refs/heads/{branch}"
