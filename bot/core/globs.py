"""Patterns for paths, read as in .gitignore."""

from collections.abc import Callable, Iterable
from typing import Annotated

from pathspec import GitIgnoreSpec
from pydantic import AfterValidator


def matcher(globs: Iterable[str]) -> Callable[[str], bool]:
    return GitIgnoreSpec.from_lines(globs).match_file


def matching(globs: Iterable[str], paths: Iterable[str]) -> list[str]:
    return list(filter(matcher(globs), paths))


def _well_formed(glob: str) -> str:
    matcher([glob])  # its error is a ValueError
    return glob


Globs = tuple[Annotated[str, AfterValidator(_well_formed)], ...]
