"""Someone at a browser and a terminal.

A person's role is what the API reports about them. It does not limit what they can do here, so
that a test can show the App checking it.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from bot.simulator.github import payloads
from bot.simulator.github.account import Account, atomic
from bot.simulator.github.git import Files, GitError
from bot.simulator.github.merging import merge_commit
from bot.simulator.github.records import (
    CheckRun,
    Issue,
    MergeGroup,
    MergeMethod,
    Pull,
    Review,
    ReviewComment,
    ReviewEvent,
    now,
)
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
    def reviews(
        self,
        pull: Pull,
        body: str,
        event: ReviewEvent = "REQUEST_CHANGES",
        comments: Iterable[tuple[str, int, str]] = (),
    ) -> Review:
        """A comment is a path, a line and a text. Unlike the API, a browser takes any line."""
        on_lines = [ReviewComment(*comment) for comment in comments]
        review = Review(
            author=self.login, body=body, commit_id=pull.head, event=event, comments=on_lines
        )
        self.submits(pull, review)
        return review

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

    @atomic
    def deletes_branch(self, branch: str) -> None:
        """Pull requests that were stacked on a merged branch move to where it was merged."""
        repo = self.repository
        for merged in [pull for pull in repo.pulls if pull.merged_at and pull.branch == branch]:
            for stacked in [pull for pull in repo.open_pulls if pull.base == branch]:
                self.changes_base(stacked, merged.base)
        with repo.receiving_push(self.login):
            repo.git("update-ref", "-d", f"refs/heads/{branch}")

    @atomic
    def deletes_fork(self) -> None:
        """Its pull requests stay, with no head repository."""
        self._remote(fork=True).deleted = True

    @atomic
    def enqueues(self, pull: Pull, method: MergeMethod = "merge") -> MergeGroup:
        return self.repository.queue.add(pull, method, self.login)

    @atomic
    def merges(self, pull: Pull, method: MergeMethod = "merge") -> None:
        """One at the front of the queue is merged as its group was built."""
        repo, tip = self.repository, self.repository.tip(pull.base)
        built = (each.head for each in repo.queue.groups if (each.pull, each.parent) == (pull, tip))
        self.rewinds(pull.base, next(built, None) or merge_commit(pull, tip, method))
        pull.merged_at = now()
        self.closes(pull)

    @atomic
    def reruns(self, check: CheckRun, suite: bool = False) -> None:
        """Press Re-run on the check, or on its whole suite. The check itself is not reset."""
        repo = self.repository
        repo.awaited.add(check.head_sha)
        event = "check_suite" if suite else "check_run"
        shown = payloads.check_suite(check.head_sha) if suite else payloads.check_run(repo, check)
        repo.announce(event, "rerequested", self.login, **{event: shown})

    def _remote(self, fork: bool) -> Repository:
        return self.repository.fork(self.login) if fork else self.repository
