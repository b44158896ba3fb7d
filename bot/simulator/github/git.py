"""Bare repositories, driven by the git program alone."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

Files = Mapping[str, str | bytes | None]
"""Content by path. None deletes the file."""


class GitError(Exception):
    pass


@dataclass(frozen=True)
class Commit:
    sha: str
    author: str
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def run_git(
    folder: Path, *arguments: str, stdin: bytes = b"", variables: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Run git with none of the user's configuration or environment."""
    isolated = {
        "PATH": os.environ.get("PATH", os.defpath),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_LITERAL_PATHSPECS": "1",
    }
    return subprocess.run(
        ["git", *arguments],
        cwd=folder,
        input=stdin,
        env={**isolated, **(variables or {})},
        capture_output=True,
        check=False,
    )


class Git:
    def __init__(self, path: Path) -> None:
        self.path = path

    def __call__(self, *arguments: str, stdin: bytes = b"") -> str:
        result = run_git(self.path, *arguments, stdin=stdin)
        if result.returncode:
            raise GitError(result.stderr.decode(errors="replace").strip())
        return result.stdout.decode(errors="surrogateescape")

    def resolve(self, revision: str) -> str | None:
        """The commit that `revision` names, if there is one."""
        try:
            return self("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")[:-1]
        except GitError:
            return None

    def refs(self) -> dict[str, str]:
        listing = self("for-each-ref", "--format=%(refname) %(objectname)")
        return dict(line.split(" ") for line in listing.splitlines())

    def is_ancestor(self, older: str, newer: str) -> bool:
        return run_git(self.path, "merge-base", "--is-ancestor", older, newer).returncode == 0

    def log(self, *revisions: str) -> list[Commit]:
        """Oldest first."""
        listing = self("log", "--reverse", "-z", "--format=%H%n%an%n%B", *revisions, "--")
        entries = (entry.split("\n", 2) for entry in listing.split("\0")[:-1])
        return [Commit(sha, author, message.rstrip("\n")) for sha, author, message in entries]

    def fetch(self, source: Path, sha: str, ref: str) -> None:
        self("fetch", "--no-tags", "--update-shallow", str(source), f"+{sha}:{ref}")

    def commit(
        self, branch: str, parent: str | None, files: Files, message: str, author: str
    ) -> None:
        """Point `branch` at a new child of `parent`, wherever it pointed before."""
        script = [
            f"commit refs/heads/{branch}\n".encode(),
            f"committer {author} <{author}@example.com> now\n".encode(),
            _data(f"{message}\n"),
            f"from {parent}\n".encode() if parent else b"",
        ]
        for path, content in files.items():
            quoted = "".join(f"\\{byte:03o}" for byte in os.fsencode(path))
            if content is None:
                script.append(f'D "{quoted}"\n'.encode())
            else:
                script.append(f'M 100644 inline "{quoted}"\n'.encode() + _data(content))
        self("fast-import", "--quiet", "--force", "--date-format=now", stdin=b"".join(script))


def _data(content: str | bytes) -> bytes:
    raw = content.encode() if isinstance(content, str) else content
    return b"data %d\n%b\n" % (len(raw), raw)
