"""What people with write access have said to a run, and what they are told in return."""

from datetime import datetime

from bot.core.events import Proposal
from bot.core.values import Value


class Spot(Value):
    """An issue or a pull request, or one of its review threads."""

    number: int
    thread: int | None = None


class Remark(Value):
    by: str
    text: str
    spot: Spot
    id: str


class Response(Value):
    to: Remark
    text: str


class Decision(Value):
    by: str
    reason: str


class Override(Decision):
    proposal: Proposal


class Announcement(Value):
    """What a pull request has shown people, and since when."""

    proposal: Proposal
    at: datetime
