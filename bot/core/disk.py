"""Telling a full disk from other failures. It is waited out, and it is no bug."""

import errno
import os

DISK_IS_FULL = "Gatecrew's disk is full. Make room in its data folder and its temporary folder."
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
# The system's words for it, which git and PostgreSQL pass on, then git's own and SQLite's.
_IN_WORDS = (*map(os.strerror, _NO_ROOM), "Out of diskspace", "disk is full")


def is_full_disk(error: OSError) -> bool:
    return error.errno in _NO_ROOM


def tells_of_full_disk(output: str) -> bool:
    return any(words in output for words in _IN_WORDS)
