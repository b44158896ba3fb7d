"""What the repository's own checks and statuses say of a commit."""

from bot.core.values import Value


class CiFailure(Value):
    name: str
    details: str = ""  # its annotations and the part of its log that tells why, as plain text
    path: str | None = None
    line: int | None = None
    on_base: bool = False  # the base fails it too


class CiReport(Value):
    passed: tuple[str, ...] = ()  # not those that were skipped
    pending: tuple[str, ...] = ()
    failures: tuple[CiFailure, ...] = ()
    is_expected: bool = False  # there is reason to think that checks will come, if none has yet
