"""Where on a pull request's diff a review may comment."""

import re

from bot.simulator.github.git import Git
from bot.simulator.github.records import ReviewComment, Side

Hunk = dict[Side, range]

HUNK_HEADER = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class Diff:
    """From the merge base of `base` and `head`, to `head`."""

    def __init__(self, git: Git, base: str, head: str) -> None:
        self._git = git
        self._command = ("diff", "--find-renames", f"{base}...{head}")
        self._names: dict[str, tuple[str, ...]] = {}
        fields = iter(git(*self._command, "--name-status", "-z").split("\0")[:-1])
        for status in fields:
            names = (next(fields), next(fields)) if status.startswith("R") else (next(fields),)
            self._names[names[-1]] = names

    def can_anchor(self, comment: ReviewComment) -> bool:
        start_side = comment.start_side or comment.side
        start = comment.start_line
        if start is not None and start_side == comment.side and start >= comment.line:
            return False
        return any(
            comment.line in hunk[comment.side] and (start is None or start in hunk[start_side])
            for hunk in self._hunks(comment.path)
        )

    def _hunks(self, path: str) -> list[Hunk]:
        if path not in self._names:
            return []
        # Without a renamed file's old name, git would show every line as added.
        patch = self._git(*self._command, "--unified=3", "--", *self._names[path])
        return [
            {"LEFT": _lines(old, old_count), "RIGHT": _lines(new, new_count)}
            for old, old_count, new, new_count in HUNK_HEADER.findall(patch)
        ]


def _lines(first: str, count: str) -> range:
    return range(int(first), int(first) + int(count or 1))
