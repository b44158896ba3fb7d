"""What happened to a commit or a branch. Which pull requests it touches is still to be found."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from bot.core.events import Origin
from bot.core.values import Value


class RefHappening(Value):
    origin: Origin
    sender: str
    head: str


class RerunPressed(RefHappening):
    kind: Literal["rerun_pressed"] = "rerun_pressed"
    app: int  # whose check it was
    at: datetime


class GroupQueued(RefHappening):
    kind: Literal["group_queued"] = "group_queued"
    branch: str


class BranchPushed(RefHappening):
    kind: Literal["branch_pushed"] = "branch_pushed"
    branch: str


class CheckEnded(RefHappening):
    kind: Literal["check_ended"] = "check_ended"
    app: int | None  # whose check it was; a commit status has none


class Installed(RefHappening):
    """On several repositories at once, of which `origin` is the first. It concerns no commit."""

    kind: Literal["installed"] = "installed"
    head: str = ""
    others: tuple[Origin, ...]
    at: datetime


Signal = Annotated[
    RerunPressed | GroupQueued | BranchPushed | CheckEnded | Installed, Field(discriminator="kind")
]
SIGNAL: TypeAdapter[Signal] = TypeAdapter(Signal)
