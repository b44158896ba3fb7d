"""The repository's text at the head, read once for all the groups."""

from collections.abc import Collection, Iterable, Mapping
from posixpath import dirname

from bot.analysis.leads.page import Page
from bot.analysis.static.changes import MAX_FILE_BYTES
from bot.core.diff import FileChange, as_text, decode
from bot.core.paths import is_borrowed, is_source
from bot.workspace.process import GitError
from bot.workspace.repository import Repository

MAX_BYTES = 24_000_000  # besides the changed files
_OTHER_BYTES = 100_000  # past this, a file that is not source is probably data
_NOT_PROSE = (
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
    ".svg",
    ".ico",
    ".pdf",
    ".woff",
    ".woff2",
    ".ttf",
    ".map",
    ".snap",
    ".lock",
    ".sum",
    "-lock.json",
    "-lock.yaml",
)


def read_pages(repository: Repository, head: str, files: Collection[FileChange]) -> dict[str, Page]:
    blobs = _worth_reading(_listing(repository, head), files)
    blobs |= {file.path: file.blob for file in files if file.blob and not file.binary}
    try:
        contents = repository.blobs(blobs.values(), 2 * MAX_FILE_BYTES)
    except GitError:
        return {}
    pages = (Page(path, as_text(contents[b])) for path, b in blobs.items() if b in contents)
    return {page.path: page for page in pages if page.is_legible}


def _listing(repository: Repository, head: str) -> dict[str, tuple[str, int]]:
    """Each regular file's blob and size."""
    try:
        listing = decode(repository.git("ls-tree", "-r", "-z", "--long", head))
    except GitError:
        return {}
    rows = (row.partition("\t") for row in listing.split("\0") if row.startswith("100"))
    facts = {path: about.split() for about, _, path in rows}
    return {path: (blob, int(size)) for path, (_, _, blob, size) in facts.items() if size.isdigit()}


def _worth_reading(
    listing: Mapping[str, tuple[str, int]], files: Collection[FileChange]
) -> dict[str, str]:
    """In a repository too large to read whole: source first, and the nearest to the change."""
    near = {folder for file in files for folder in _folders(file.path)}
    sources = set(filter(is_source, listing))

    def distance(path: str) -> tuple[bool, int]:
        return path not in sources, -sum(folder in near for folder in _folders(path))

    chosen, room = {}, MAX_BYTES
    for path in sorted(listing, key=distance):
        blob, size = listing[path]
        most = min(room, 2 * MAX_FILE_BYTES if path in sources else _OTHER_BYTES)
        if size <= most and not (path.endswith(_NOT_PROSE) or is_borrowed(path)):
            chosen[path] = blob
            room -= size
    return chosen


def _folders(path: str) -> Iterable[str]:
    while path := dirname(path):
        yield path
