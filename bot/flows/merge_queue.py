"""The check on a merge group, from the reviews that its pull requests already have.

A branch's name says which pull request to look at. What the group holds is read from git, so
the merge method does not matter, and nothing can ride along unseen.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from bot.analysis.project import is_advisory
from bot.core import merge_queue
from bot.core.check import Check
from bot.core.errors import GatecrewError, GoneError, OutageError
from bot.core.events import Proposal
from bot.core.merge_queue import QUEUE_BRANCHES, Entry
from bot.core.run import Run
from bot.github.repository import GitHubRepository
from bot.workspace.merges import first_parent_line, merged
from bot.workspace.remote import Remote
from bot.workspace.replay import replayed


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
        advisory = False
        try:
            # Read afresh: a run knows only the mode of its last turn.
            trusted = self._tip(self.github.origin.default_branch)
            advisory = is_advisory(self.remote.obtain(trusted), trusted)
            check, page = self._judged(head, branch, patient)
        except GatecrewError as error:
            is_waited_out = isinstance(error, OutageError) and (
                error.wait is not None or (patient and not advisory)
            )
            if is_waited_out or isinstance(error, GoneError):
                raise
            check, page = merge_queue.unchecked(str(error))
        check, page = merge_queue.in_mode(check, page, advisory=advisory)
        with self.github.api.mended_by(partial(self.report, head, branch, patient=patient)):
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
        return check, merge_queue.group_page(checks, base_branch)

    def _check(self, entry: Entry, base_branch: str) -> Check:
        pull = self.github.pull(entry.pull)
        if not pull.open:
            return Check("failure", "It has been closed")
        mirror, runs = self.remote.obtain(pull.head), self.runs_at(pull.head)
        base, tree = entry.span.base, mirror.tree_of(entry.span.head)
        reviewed = (run.at.span for run in runs if run.pull == entry.pull)
        return merge_queue.entry_check(
            entry.pull,
            Proposal(head=pull.head, base_branch=base_branch),
            runs,
            self.github.open_pulls_at(pull.head),
            is_faithful=merged(mirror, base, pull.head) == (tree, []),
            is_as_read=any(replayed(mirror, span, base) == tree for span in reviewed),
        )

    def _tip(self, branch: str) -> str:
        if not (tip := self.remote.tips(branch).get(branch)):
            raise GatecrewError(f"The repository has no branch {branch}.")
        return tip
