"""Cutting a file's change into pieces that each fit a size, with their true line numbers."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from unidiff.patch import Hunk, Line

from bot.core.diff import FileChange

T = TypeVar("T")

_HEADINGS = 200  # room for a piece's number, a hunk's heading and a line's number
_LEAST_ROOM = 40


def cut(file: FileChange, size: int) -> list[FileChange]:
    """Between hunks if that will do, else between lines, else within a line."""
    room = max(size - len(file.description) - _HEADINGS, _LEAST_ROOM)
    if file.reduction is not None:
        lines = (part for line in file.reduction.splitlines() for part in _slices(line, room))
        texts = ("".join(run) for run in _runs((f"{line}\n" for line in lines), len, room))
        pieces = [
            replace(file, reduction=text, hunks=() if number else file.hunks)
            for number, text in enumerate(texts)
        ]
    else:
        hunks = (part for hunk in file.hunks for part in _parts(file, hunk, room))
        runs = _runs(hunks, lambda hunk: len(file.numbered_hunk(hunk)), room)
        pieces = [replace(file, hunks=tuple(run)) for run in runs]
    if len(pieces) < 2:
        return [file]
    return [replace(piece, piece=(number, len(pieces))) for number, piece in enumerate(pieces, 1)]


def _parts(file: FileChange, hunk: Hunk, room: int) -> Iterator[Hunk]:
    for lines in _runs(hunk, lambda line: len(file.numbered_line(line)), room):
        first, text = lines[0], lines[0].value.removesuffix("\n")
        if len(text) <= room:
            yield _hunk(lines, hunk.section_header)
            continue
        slices = _slices(text, room)
        for number, part in enumerate(slices, 1):
            line = Line(part, first.line_type, first.source_line_no, first.target_line_no)
            yield _hunk([line], f"one long line, stretch {number} of {len(slices)}")


def _hunk(lines: list[Line], heading: str) -> Hunk:
    old = [line.source_line_no for line in lines if line.source_line_no]
    new = [line.target_line_no for line in lines if line.target_line_no]
    hunk = Hunk(min(old, default=0), len(old), min(new, default=0), len(new), heading)
    hunk.extend(lines)
    return hunk


def _slices(text: str, room: int) -> list[str]:
    return [text[start : start + room] for start in range(0, len(text), room)]


def _runs(items: Iterable[T], length: Callable[[T], int], room: int) -> Iterator[list[T]]:
    """In order, as many at a time as fit. One that is too long for any run is alone in its own."""
    run: list[T] = []
    used = 0
    for item in items:
        if (used := used + (needed := length(item))) > room and run:
            yield run
            run, used = [], needed
        run.append(item)
    if run:
        yield run
