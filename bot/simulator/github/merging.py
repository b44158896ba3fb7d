"""Merging a pull request, at once or through a queue. No branch rule is enforced."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bot.simulator.github import payloads
from bot.simulator.github.records import MergeGroup, MergeMethod, Pull

if TYPE_CHECKING:
    from bot.simulator.github.repository import Repository

_COMMITTER = ("-c", "user.name=GitHub", "-c", "user.email=noreply@example.com")


def merge_commit(pull: Pull, onto: str, method: MergeMethod) -> str:
    """What merging would make of `onto`. No branch moves."""
    git = pull.repository.git
    if method == "rebase":
        steps = [
            (each.sha, each.message) for each in git.log("--no-merges", f"{onto}..{pull.head}")
        ]
    else:
        steps = [(pull.head, f"{pull.title} (#{pull.number})")]
    result, second_parent = onto, ("-p", pull.head) if method == "merge" else ()
    for commit, message in steps:
        tree = git("merge-tree", "--write-tree", onto, commit).strip()
        parents = ("-p", result, *second_parent)
        result = git(*_COMMITTER, "commit-tree", tree, *parents, "-m", message).strip()
    return result


class MergeQueue:
    def __init__(self, repository: Repository) -> None:
        self.groups: list[MergeGroup] = []
        self._repository = repository

    def add(self, pull: Pull, method: MergeMethod, sender: str) -> MergeGroup:
        ahead = [group.head for group in self.groups if group.pull.base == pull.base]
        parent = ahead[-1] if ahead else self._repository.tip(pull.base)
        head = merge_commit(pull, parent, method)
        group = MergeGroup(pull=pull, method=method, parent=parent, head=head)
        self.groups.append(group)
        self._repository.git("update-ref", f"refs/heads/{group.branch}", head)
        self._announce(group, "checks_requested", sender)
        return group

    def remove(self, pull: Pull, sender: str) -> None:
        """Unless it was merged, the groups behind it are built again without it."""
        line = [group for group in self.groups if group.pull.base == pull.base]
        pulls = [group.pull for group in line]
        if pull not in pulls:
            return
        own, *behind = line[pulls.index(pull) :]
        self._destroy(own, "merged" if pull.merged_at else "dequeued", sender)
        if not pull.merged_at:
            for group in behind:
                self._destroy(group, "invalidated", sender)
            for group in behind:
                self.add(group.pull, group.method, sender)

    def _destroy(self, group: MergeGroup, reason: str, sender: str) -> None:
        self.groups.remove(group)
        self._repository.git("update-ref", "-d", f"refs/heads/{group.branch}")
        self._announce(group, "destroyed", sender, reason=reason)

    def _announce(self, group: MergeGroup, action: str, sender: str, **details: object) -> None:
        shown = payloads.merge_group(group)
        self._repository.announce("merge_group", action, sender, merge_group=shown, **details)
