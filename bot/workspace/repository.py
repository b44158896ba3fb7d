"""A bare repository of our own. Files are read and written as git objects, never through paths."""

import os
import tempfile
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from io import BytesIO
from pathlib import Path

from bot.core.delegation import Edits
from bot.core.diff import Diff, FileChange, decode
from bot.core.errors import GatecrewError
from bot.core.paths import TEXT_NAMES, TEXT_SUFFIXES
from bot.core.values import Span
from bot.workspace.comparison import SOURCE_DRIVER, compare
from bot.workspace.process import NO_USER_CONFIG, TIMEOUT_SECONDS, GitError, line, run_git

REGULAR_FILE = "100644"
_BATCH_BYTES = 32_000_000
_MARKS = {
    "040000": "/",
    "100755": " (executable)",
    "120000": " (symlink)",
    "160000": " (submodule)",
}

# These outrank a commit's own attributes, so its bytes are never converted or hidden.
_ATTRIBUTES = "* -text -filter -ident -working-tree-encoding !diff\n" + "".join(
    f"{pattern} diff={SOURCE_DRIVER}\n"
    for pattern in (*TEXT_NAMES, *(f"*.{suffix}" for suffix in sorted(TEXT_SUFFIXES)))
)
_BUILD_LITTER = "__pycache__/\n*.egg-info/\n.*_cache/\n.coverage\n.hypothesis/\nnode_modules/\n"


@dataclass(frozen=True)
class Entry:
    path: str
    mode: str
    kind: str
    id: str

    @property
    def is_symlink(self) -> bool:
        return self.mode == "120000"

    @property
    def label(self) -> str:
        return self.path + _MARKS.get(self.mode, "")


@dataclass(frozen=True)
class Author:
    name: str
    email: str


class Repository:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.fetch_missing: Callable[[Sequence[str]], None] | None = None

    @classmethod
    def at(cls, path: Path, object_format: str = "sha1") -> "Repository":
        """Open the repository at `path`, first making it, whole or not at all, if need be."""
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as folder:
                new = Path(folder, "new")
                (new / "info").mkdir(parents=True)
                (new / "info/attributes").write_text(_ATTRIBUTES)
                (new / "info/exclude").write_text(_BUILD_LITTER)
                options = ("--bare", "--template=", f"--object-format={object_format}")
                run_git(new, "init", *options, env=NO_USER_CONFIG)
                with suppress(OSError):  # another job got there first
                    new.rename(path)
        elif (attributes := path / "info/attributes").read_text() != _ATTRIBUTES:
            with tempfile.TemporaryDirectory(dir=path) as folder:  # an earlier version wrote them
                Path(folder, "new").write_text(_ATTRIBUTES)
                Path(folder, "new").replace(attributes)
        return cls(path)

    def git(
        self,
        *args: str,
        env: Mapping[str, str] | None = None,
        stdin: bytes = b"",
        timeout: float = TIMEOUT_SECONDS,
    ) -> bytes:
        env = {**NO_USER_CONFIG, "GIT_DIR": str(self.path), **(env or {})}
        as_text = ("-c", f"diff.{SOURCE_DRIVER}.binary=false")
        return run_git(self.path, *as_text, *args, env=env, stdin=stdin, timeout=timeout)

    def lacks(self, *objects: str) -> list[str]:
        answers = self.git("cat-file", "--batch-check", stdin="\n".join(objects).encode())
        return [row.split()[0] for row in line(answers).splitlines() if row.endswith(" missing")]

    def span(self, base: str, head: str) -> Span:
        try:
            return Span(base=line(self.git("merge-base", base, head)), head=head)
        except GitError:
            raise GatecrewError(
                f"{base[:7]} and {head[:7]} share no history, so there is no change to review. "
                "Choose another base or, in a shallow clone, run `git fetch --unshallow`."
            ) from None

    def is_ancestor(self, older: str, newer: str) -> bool:
        try:
            self.git("merge-base", "--is-ancestor", older, newer)
        except GitError:
            return False
        return True

    def tree_of(self, revision: str) -> str:
        return line(self.git("rev-parse", f"{revision}^{{tree}}"))

    def diff(self, old: str, new: str) -> Diff:
        """Raises GatecrewError, before the patch is built, if the change is past a limit."""
        return compare(self, old, new)

    def attributes(
        self, revision: str, paths: Iterable[str], names: Sequence[str]
    ) -> dict[str, dict[str, str]]:
        """What that commit's .gitattributes files say of each path, which it need not hold."""
        wanted = "".join(f"{path}\0" for path in paths).encode()
        # Git would pass over a missing one in silence.
        entries = self.entries(revision, recursive=True)
        self._require(entry.id for entry in entries if f"/{entry.path}".endswith("/.gitattributes"))
        with self._index(revision) as index:
            ask = ("check-attr", "--cached", "-z", "--stdin", *names)
            fields = iter(decode(self.git(*ask, env=index, stdin=wanted)).split("\0")[:-1])
        found: dict[str, dict[str, str]] = {}
        for path, name, value in zip(fields, fields, fields, strict=True):
            found.setdefault(path, {})[name] = value
        return found

    def _store(self, content: bytes) -> str:
        return line(self.git("hash-object", "-w", "--stdin", stdin=content))

    def messages(self, span: Span) -> str:
        return decode(
            self.git("log", "-50", "--reverse", "--format=%B", f"{span.base}..{span.head}")
        )

    def commits(self, span: Span) -> dict[str, str]:
        """Each one's message."""
        log = decode(self.git("log", "-z", "--format=%H %B", f"{span.base}..{span.head}"))
        entries = (entry.partition(" ") for entry in log.split("\0") if entry)
        return {commit: message.strip() for commit, _, message in entries}

    def authors(self, span: Span, path: str) -> set[str]:
        """The addresses of those who changed the file."""
        log = ("log", "--format=%ae", f"{span.base}..{span.head}", "--", path)
        return set(decode(self.git("--literal-pathspecs", *log)).split())

    def changed_paths(self, old: str, new: str, *, renames_once: bool = False) -> list[str]:
        options = ["-r", "-z", "--name-only", *(["-M"] if renames_once else [])]
        return decode(self.git("diff-tree", *options, old, new)).split("\0")[:-1]

    def entries(self, revision: str, path: str = "", *, recursive: bool = False) -> list[Entry]:
        """The entry at `path` or, if that is empty or ends in a slash, those inside it."""
        options = ["-z", "-r"] if recursive else ["-z"]
        listing = self.git("--literal-pathspecs", "ls-tree", *options, revision, "--", path or ".")
        rows = (row.partition("\t") for row in decode(listing).split("\0") if row)
        return [Entry(name, *facts.split()) for facts, _, name in rows]

    def entry(self, revision: str, path: str) -> Entry | None:
        return next((entry for entry in self.entries(revision, path) if entry.path == path), None)

    def content(self, entry: Entry) -> bytes:
        if self.fetch_missing:
            self._require([entry.id])
        return self.git("cat-file", "blob", entry.id)

    def _require(self, ids: Iterable[str]) -> None:
        """A missing file must never pass for an empty or an oversized one."""
        missing = self.lacks(*wanted) if (wanted := set(ids)) else []
        if missing and self.fetch_missing:
            self.fetch_missing(missing)
            missing = self.lacks(*missing)
        if missing:
            raise GitError(
                1,
                f"The repository lacks the content of a file (object {missing[0][:7]}). "
                "Check it with `git fsck`, or clone it again.",
            )

    def sizes(self, ids: Iterable[str]) -> dict[str, int]:
        """Many files' sizes at once, by id."""
        if not (wanted := set(ids)):
            return {}
        listing = line(self.git("cat-file", "--batch-check", stdin="\n".join(wanted).encode()))
        if " missing" in listing:
            self._require(wanted)
            return self.sizes(wanted)
        rows = (row.split() for row in listing.splitlines() if " blob " in row)
        return {blob: int(size) for blob, _, size in rows}

    def blobs(self, ids: Iterable[str], max_bytes: int) -> dict[str, bytes]:
        """Many files' contents at once, by id. Those larger than `max_bytes` are left out."""
        sizes = {blob: size for blob, size in self.sizes(ids).items() if size <= max_bytes}
        if not sizes:
            return {}
        stream = BytesIO(self.git("cat-file", "--batch", stdin="\n".join(sizes).encode()))
        contents = {}
        for blob, size in sizes.items():
            stream.readline()  # each comes after a line about it, and before a newline
            contents[blob] = stream.read(size + 1)[:size]
        return contents

    def versions(
        self, files: Sequence[FileChange], max_bytes: int
    ) -> Iterator[tuple[FileChange, bytes, bytes]]:
        """Each with its old and new content, unless one is too large. Read in batches."""
        sizes = self.sizes(blob for file in files for blob in file.blobs)
        batches: dict[int, list[FileChange]] = {}
        total = 0
        for file in files:
            if all(sizes[blob] <= max_bytes for blob in file.blobs):
                total += sum(sizes[blob] for blob in file.blobs)
                batches.setdefault(total // _BATCH_BYTES, []).append(file)
        for batch in batches.values():
            held = self.blobs((blob for file in batch for blob in file.blobs), max_bytes)
            for file in batch:
                yield file, held.get(file.old_blob or "", b""), held.get(file.blob or "", b"")

    def read(self, revision: str, path: str) -> bytes | None:
        entry = self.entry(revision, path)
        return self.content(entry) if entry and entry.kind == "blob" else None

    def with_file(self, tree: str, path: str, content: bytes, mode: str = REGULAR_FILE) -> str:
        blob = self._store(content)
        with self._index(tree) as index:
            self.git("update-index", "--add", "--cacheinfo", f"{mode},{blob},{path}", env=index)
            return line(self.git("write-tree", env=index))

    def with_texts(self, revision: str, texts: Mapping[str, str]) -> str:
        for path, text in texts.items():
            revision = self.with_file(revision, path, text.encode())
        return revision

    def without_file(self, tree: str, path: str) -> str:
        return self.with_entries(tree, {path: None})

    def with_entries(self, tree: str, entries: Mapping[str, Entry | None]) -> str:
        """None removes its path."""
        removed = f"0 {'0' * len(tree)}"
        rows = "".join(
            f"{entry.mode} {entry.id}\t{path}\0" if entry else f"{removed}\t{path}\0"
            for path, entry in entries.items()
        )
        with self._index(tree) as index:
            self.git("update-index", "-z", "--index-info", env=index, stdin=os.fsencode(rows))
            return line(self.git("write-tree", env=index))

    def patch(self, old: str, new: str) -> str:
        return b64encode(self.git("diff-tree", "-r", "--binary", "--full-index", old, new)).decode()

    def rebuild(self, edits: Edits) -> str:
        """The tree that the edits lead to, made again from their patches if it is not here."""
        if not edits.tree:
            return self.tree_of(edits.parent)
        if not self.lacks(edits.tree):
            return edits.tree
        return self._patched(edits.parent, edits.patches)

    def moved(self, edits: Edits, onto: str) -> Edits:
        """The same edits upon a later commit, which must not have touched their files."""
        patches = (self.patch(edits.parent, self.rebuild(edits)),)
        return Edits(parent=onto, tree=self._patched(onto, patches), patches=patches)

    def _patched(self, revision: str, patches: Iterable[str]) -> str:
        with self._index(revision) as index:
            for patch in patches:
                self.git(
                    "apply", "--cached", "--whitespace=nowarn", env=index, stdin=b64decode(patch)
                )
            return line(self.git("write-tree", env=index))

    def commit(
        self, edits: Edits, message: str, author: Author, made_at: datetime, *merged: str
    ) -> str:
        """The same arguments give the same commit, so a repeated push is the same push."""
        facts = {
            "NAME": author.name,
            "EMAIL": author.email,
            "DATE": f"@{made_at.timestamp():.0f} +0000",
        }
        env = {f"GIT_{who}_{key}": facts[key] for who in ("AUTHOR", "COMMITTER") for key in facts}
        tree = self.rebuild(edits)
        parents = [word for parent in (edits.parent, *merged) for word in ("-p", parent)]
        return line(self.git("commit-tree", tree, *parents, env=env, stdin=message.encode()))

    @contextmanager
    def _index(self, tree: str) -> Iterator[dict[str, str]]:
        with tempfile.TemporaryDirectory() as folder:
            index = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
            self.git("read-tree", tree, env=index)
            yield index
