"""Commits of any paths, bytes and modes, in a repository of Gatecrew's own."""

import os

from bot.workspace.repository import Repository

EXECUTABLE, SYMLINK, SUBMODULE = "100755", "120000", "160000"
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1" + bytes(range(256))


class History:
    def __init__(self, folder):
        self.repository = Repository.at(folder / "bare.git")

    def commit(self, files, parent=None):
        """Each file is its content, its content and mode, or None to delete it."""
        script = [b"reset refs/heads/x\ncommit refs/heads/x\n"]
        script.append(b"committer x <x@example.com> 0 +0000\ndata 0\n")
        script.append(f"from {parent}\n".encode() if parent else b"")
        script += (_command(path, file) for path, file in files.items())
        self.repository.git("fast-import", "--quiet", "--force", stdin=b"".join(script))
        return self.repository.git("rev-parse", "x").decode().strip()

    def diff(self, old, changes):
        self.base = self.commit(old)
        self.head = self.commit(changes, self.base)
        return self.repository.diff(self.base, self.head)


def _command(path, file):
    quoted = "".join(f"\\{byte:03o}" for byte in os.fsencode(path))
    if file is None:
        return f'D "{quoted}"\n'.encode()
    content, mode = file if isinstance(file, tuple) else (file, "100644")
    if mode == SUBMODULE:
        return f'M {mode} {content} "{quoted}"\n'.encode()
    content = content.encode() if isinstance(content, str) else content
    return f'M {mode} inline "{quoted}"\ndata {len(content)}\n'.encode() + content + b"\n"
