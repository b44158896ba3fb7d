"""The repository's text at the head, read once for all the groups."""

import re
from collections.abc import Collection, Iterable, Iterator
from posixpath import dirname
from typing import NamedTuple

from bot.analysis.leads.page import Page
from bot.core.diff import as_text, decode
from bot.core.paths import is_borrowed, is_source, is_test
from bot.workspace.process import GitError
from bot.workspace.repository import Repository

MAX_BYTES = 24_000_000  # for the changed files, and as much again for the rest
_LARGEST_CODE = 1_000_000
_LARGEST_OTHER = 100_000  # past this it is probably data
_NOT_WRITTEN_BY_HAND = re.compile(
    r"\.(gif|ico|jpe?g|lock|map|pdf|png|snap|sum|svg|ttf|webp|woff2?)$|-lock\.(json|yaml)$"
)


class _Blob(NamedTuple):
    path: str
    id: str
    size: int


def read_pages(repository: Repository, head: str, changed: Collection[str]) -> dict[str, Page]:
    try:
        blobs = _chosen(list(_listing(repository, head)), changed)
        contents = repository.blobs((blob.id for blob in blobs), _LARGEST_CODE)
    except GitError:
        return {}
    pages = (Page(b.path, as_text(contents[b.id])) for b in blobs if b.id in contents)
    return {page.path: page for page in pages if page.is_legible}


def _listing(repository: Repository, head: str) -> Iterator[_Blob]:
    """The regular files. One that the clone lacks has no size."""
    for row in decode(repository.git("ls-tree", "-r", "-z", "--long", head)).split("\0")[:-1]:
        facts, _, path = row.partition("\t")
        mode, _, blob, size = facts.split()
        if mode.startswith("100") and size.isdigit():
            yield _Blob(path, blob, int(size))


def _chosen(blobs: list[_Blob], changed: Collection[str]) -> list[_Blob]:
    """Of a repository too large to read whole: source first, and the nearest to the change."""
    near = {folder for path in changed for folder in _folders(path)}

    def distance(blob: _Blob) -> tuple[bool, int]:
        return not is_source(blob.path), -len(near.intersection(_folders(blob.path)))

    blobs = sorted(filter(_is_worth_reading, blobs), key=distance)
    return [
        *_fitting(blob for blob in blobs if blob.path in changed),
        *_fitting(blob for blob in blobs if blob.path not in changed),
    ]


def _is_worth_reading(blob: _Blob) -> bool:
    if _NOT_WRITTEN_BY_HAND.search(blob.path) or is_borrowed(blob.path):
        return False
    if blob.size <= _LARGEST_OTHER:
        return True
    return blob.size <= _LARGEST_CODE and (is_source(blob.path) or is_test(blob.path))


def _fitting(blobs: Iterable[_Blob]) -> Iterator[_Blob]:
    room = MAX_BYTES
    for blob in blobs:
        if blob.size <= room:
            room -= blob.size
            yield blob


def _folders(path: str) -> Iterator[str]:
    while path := dirname(path):
        yield path
