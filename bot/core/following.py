"""Where a line has gone between two commits."""

from collections.abc import Iterator

from bot.core.diff import Diff, FileChange
from bot.core.findings import Place


def followed(place: Place, diff: Diff) -> Place:
    """Through renames and shifts, and to wherever a line that was cut out has been pasted."""
    file = next((file for file in diff.files if file.old_path == place.path), None)
    if not file:
        return place
    if place.line is None:
        return place.but(path=file.path)
    line, cut = _shifted(file, place.line)
    pasted = list(_additions_of(cut, diff)) if cut else []
    if len(pasted) == 1:
        return pasted[0]
    return place if file.status == "deleted" else Place(path=file.path, line=line)


def _shifted(file: FileChange, line: int) -> tuple[int, str]:
    """Its new number, and its text if it was removed. It then goes to what took its place."""
    shift = 0
    for hunk in file.hunks:
        if line < hunk.source_start:
            break
        target, last = hunk.target_start, hunk.target_start + hunk.target_length - 1
        for row in hunk:
            if row.source_line_no == line:
                return max(min(target, last), 1), row.value.strip() if row.is_removed else ""
            target += row.target_line_no is not None
        shift += hunk.target_length - hunk.source_length
    return line + shift, ""


def _additions_of(text: str, diff: Diff) -> Iterator[Place]:
    for file in diff.files:
        for row in (row for hunk in file.hunks for row in hunk):
            if row.is_added and row.value.strip() == text:
                yield Place(path=file.path, line=row.target_line_no)


def touched_lines(file: FileChange) -> frozenset[int]:
    """Those that were added, and the neighbours of any that were only removed."""
    if file.side == "LEFT":
        return file.removed_lines
    lines = set(file.added_lines)
    for hunk in file.hunks:
        rows, target = list(hunk), hunk.target_start
        for row, after in zip(rows, [*rows[1:], None], strict=True):
            if row.is_removed and (after is None or after.is_context):
                lines |= {target - 1, target}
            target += row.target_line_no is not None
    return frozenset(lines)
