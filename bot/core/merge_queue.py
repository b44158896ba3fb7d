"""Whether a merge group passes: only if each pull request in it does, as it was queued."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from bot.core.check import Check, advised, worst_at
from bot.core.errors import GatecrewError
from bot.core.events import Proposal
from bot.core.run import Run
from bot.core.text import code_span, counted, escape, escape_line
from bot.core.values import Span

QUEUE_BRANCHES = "gh-readonly-queue/"
_BRANCH = re.compile(rf"{QUEUE_BRANCHES}(?P<base>.+)/pr-(?P<pull>\d+)-[0-9a-f]+")
_UNREAD = (
    "What was queued differs from the patch that was reviewed. "
    "Once the entries ahead are merged, press Re-run on its check"
)
_WHAT_NEXT = "Once that is put right, add the pull request to the queue again."


@dataclass(frozen=True)
class Entry:
    """The commits that the queue made for one pull request."""

    pull: int
    span: Span


def base_branch_of(branch: str) -> str:
    return _named(branch)["base"]


def _named(branch: str) -> re.Match[str]:
    if not (match := _BRANCH.fullmatch(branch)):
        raise GatecrewError(f"The queue's branch {branch} does not name a pull request.")
    return match


def entries_in(line: Sequence[str], branches: Mapping[str, str]) -> list[Entry]:
    """Cut the line from the base to a group's head at each commit that has a queue's branch."""
    cuts = [line[0], *(commit for commit in line[1:] if commit in branches)]
    return [
        Entry(int(_named(branches[head])["pull"]), Span(base=base, head=head))
        for base, head in pairwise(cuts)
    ]


def entry_check(
    pull: int,
    queued: Proposal,
    runs: Sequence[Run],
    open_pulls: Collection[int],
    *,
    is_faithful: bool,
    is_as_read: bool,
) -> Check:
    """Whether the entry is that head, merged; and whether it makes the reviewed change, no more."""
    if not is_faithful:
        return Check("failure", f"What was queued is not its present head, {queued.head[:7]}")
    own = [run for run in runs if run.pull == pull]
    if any(run.at.base_branch != queued.base_branch for run in own):
        return Check("failure", f"It has not been reviewed against {queued.base_branch}")
    if own and not is_as_read:
        return Check("failure", _UNREAD)
    return worst_at(queued.head, runs, {*open_pulls, pull})


def group_check(checks: Mapping[int, Check], *, patient: bool) -> Check:
    """A patient caller waits for a review that is under way, and asks again."""
    held = {pull: check for pull, check in checks.items() if check.state != "success"}
    failed = [pull for pull, check in held.items() if check.state != "in_progress" or not patient]
    if failed:
        return Check("failure", f"Held back by {_listed(failed)}")
    if held:
        return Check("in_progress", f"Waiting for the review of {_listed(held)}")
    return Check("success", f"Approved: {counted(len(checks), 'pull request')} in this group")


def group_page(checks: Mapping[int, Check], base_branch: str) -> str:
    rows = "\n".join(f"- #{pull}: {escape_line(each.title)}" for pull, each in checks.items())
    return f"This group brings into {code_span(base_branch)}:\n\n{rows}"


def unchecked(reason: str) -> tuple[Check, str]:
    return Check("failure", "This group could not be checked"), escape(reason)


def in_mode(check: Check, page: str, *, advisory: bool) -> tuple[Check, str]:
    """In advisory mode a group neither fails nor waits. One that is merged keeps its result."""
    if advisory and check.state != "cancelled":
        return advised(check), page
    return check, f"{page}\n\n{_WHAT_NEXT}" if check.state == "failure" else page


def _listed(pulls: Collection[int]) -> str:
    return ", ".join(f"#{pull}" for pull in pulls)
