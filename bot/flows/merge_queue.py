"""The check on a merge group, from the reviews that its pull requests already have.

A branch's name says which pull request to look at. What the group holds is read from git, so
the merge method does not matter, and nothing can ride along unseen.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from bot.core import merge_queue
from bot.core.check import Check
from bot.core.errors import GatecrewError, OutageError
from bot.core.events import Proposal
from bot.core.merge_queue import QUEUE_BRANCHES, Entry
from bot.core.run import Run
from bot.github.repository import GitHubRepository
from bot.workspace.merges import first_parent_line, merged_tree
from bot.workspace.remote import Remote


@dataclass(frozen=True)
class MergeQueue:
    github: GitHubRepository
    remote: Remote
    runs_at: Callable[[str], list[Run]]
    announced: Callable[[Sequence[str]], Mapping[str, str]]  # branches that webhooks gave commits

    def branches(self) -> dict[str, str]:
        """The branch of each group that is in a queue now, by its head."""
        return {head: name for name, head in self.remote.tips(f"{QUEUE_BRANCHES}*").items()}

    def report(self, head: str, branch: str, *, patient: bool) -> bool:
        """Write the group's check. False if it is still pending."""
        try:
            check, page = self._judged(head, branch, patient)
        except GatecrewError as error:
            if patient and isinstance(error, OutageError):
                raise
            check, page = merge_queue.unchecked(str(error))
        self.github.set_check(head, check, page)
        return check.state != "in_progress"

    def _judged(self, head: str, branch: str, patient: bool) -> tuple[Check, str]:
        base_branch = merge_queue.base_branch_of(branch)
        tip = self._tip(base_branch)
        line = first_parent_line(self.remote.obtain(tip, head), tip, head)
        branches = {**self.announced(line), **self.branches(), head: branch}
        entries = merge_queue.entries_in(line, branches)
        if not entries:
            return Check("cancelled", "Already merged"), "Nothing is left to do here."
        checks = {entry.pull: self._check(entry, base_branch) for entry in entries}
        check = merge_queue.group_check(checks, patient=patient)
        if check.state == "failure" and self._tip(base_branch) != tip:
            return self._judged(head, branch, patient)  # an entry was merged as we looked at it
        return check, merge_queue.group_page(check, checks, base_branch)

    def _check(self, entry: Entry, base_branch: str) -> Check:
        pull = self.github.pull(entry.pull)
        if not pull.open:
            return Check("failure", "It has been closed")
        mirror = self.remote.obtain(pull.head)
        expected = merged_tree(mirror, entry.span.base, pull.head)
        return merge_queue.entry_check(
            entry.pull,
            Proposal(head=pull.head, base_branch=base_branch),
            self.runs_at(pull.head),
            self.github.open_pulls_at(pull.head),
            is_faithful=expected == mirror.tree_of(entry.span.head),
        )

    def _tip(self, branch: str) -> str:
        if not (tip := self.remote.tips(branch).get(branch)):
            raise GatecrewError(f"The repository has no branch {branch}.")
        return tip
