"""Telling a full disk from other failures. It is waited out, and it is no bug."""

import errno
import os

DISK_IS_FULL = "Gatecrew's disk is full. Make room in its data folder and its temporary folder."
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_IN_WORDS = (
    *map(os.strerror, _NO_ROOM),  # which PostgreSQL and most of git pass on
    "Out of diskspace",  # git, writing a pack or an index
    "error: unable to write file",  # git, checking out
    "disk is full",  # SQLite
)


def is_full_disk(error: OSError) -> bool:
    return error.errno in _NO_ROOM


def tells_of_full_disk(output: str) -> bool:
    return any(words in output for words in _IN_WORDS)
