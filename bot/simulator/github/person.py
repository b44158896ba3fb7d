"""Someone at a browser and a terminal.

A person's role is what the API reports about them. It does not limit what they can do here, so
that a test can show the App checking it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from bot.simulator.github.account import Account, atomic
from bot.simulator.github.git import Files, GitError
from bot.simulator.github.records import Issue
from bot.simulator.github.timeline import IssueOpened

if TYPE_CHECKING:
    from bot.simulator.github.repository import Repository


class Person(Account):
    @atomic
    def opens_issue(self, title: str, body: str = "") -> Issue:
        repo = self.repository
        number = len(repo.issues) + 1
        issue = Issue(repository=repo, number=number, author=self.login, title=title, body=body)
        repo.issues[number] = issue
        self.note(IssueOpened(self.login, number, title, body))
        self.announce(issue, "opened")
        return issue

    @atomic
    def pushes(
        self,
        branch: str,
        files: Files,
        message: str = "Change some files",
        start: str | None = None,
        force: bool = False,
        fork: bool = False,
    ) -> str:
        """Push one commit on top of `start`, or else the branch, or else the default branch."""
        repo = self._remote(fork)
        tip = repo.git.resolve(f"refs/heads/{branch}")
        parent = start or tip or self.repository.tip(repo.default_branch)
        parent = repo.git("rev-parse", "--verify", parent).strip()
        if tip and not force and not repo.git.is_ancestor(tip, parent):
            raise GitError(f"The push to {branch} is not a fast-forward; pass force=True.")
        with repo.receiving_push(self.login):
            repo.git.commit(branch, parent, files, message, self.login)
        return repo.tip(branch)

    @atomic
    def rewinds(self, branch: str, sha: str, fork: bool = False) -> None:
        """Force the branch to an existing commit, creating the branch if it is new."""
        repo = self._remote(fork)
        with repo.receiving_push(self.login):
            repo.git("update-ref", f"refs/heads/{branch}", sha)

    def _remote(self, fork: bool) -> Repository:
        return self.repository.fork(self.login) if fork else self.repository
