"""What a review thread is about."""

from contextlib import closing
from dataclasses import dataclass

from bot.github.api import RefusedError
from bot.github.repository import GitHubRepository


@dataclass(frozen=True)
class Opening:
    """A thread's first comment."""

    place: str
    text: str


def opening_of(github: GitHubRepository, thread: int) -> Opening | None:
    with closing(github.app.api(github.origin)) as api:
        try:
            first = api.get(f"/repos/{github.origin.name}/pulls/comments/{thread}")
        except RefusedError:
            return None  # deleted, though its replies stay
    line = first.get("line") if first.get("side") != "LEFT" else None
    return Opening(f"{first['path']}:{line}" if line else first["path"], first["body"])
