"""The App's own posts, listed by their markers. Listing them removes any that is there twice.

GitHub cannot refuse a write from a process that has lost its job, so now and then one lands.
The first post with a marker is the one that stays.
"""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from bot.core.values import Json
from bot.github.api import Api, RefusedError

log = logging.getLogger(__name__)

WITHDRAWN_REVIEW = "_This repeated an earlier review, and was withdrawn._"
_MARKER_START = "<!-- gatecrew "


@dataclass(frozen=True)
class OwnPosts:
    api: Api
    root: str
    login: str

    def comments(self, number: int) -> dict[str, int]:
        return self._singled("issues", self.api.pages(f"{self.root}/issues/{number}/comments"))

    def replies(self, number: int) -> dict[str, int]:
        listed = self.api.pages(f"{self.root}/pulls/{number}/comments")
        return self._singled("pulls", (post for post in listed if post.get("in_reply_to_id")))

    def reviews(self, number: int) -> dict[str, int]:
        """GitHub deletes no submitted review, so a repeat is emptied."""
        path = f"{self.root}/pulls/{number}"
        first, repeats = self._by_marker(self.api.pages(f"{path}/reviews"))
        if repeats:
            with _at_best():
                listed = list(self.api.pages(f"{path}/comments"))
                answered = {post.get("in_reply_to_id") for post in listed}
                for post in listed:
                    if post["pull_request_review_id"] in repeats and post["id"] not in answered:
                        self._delete("pulls", post["id"])
                for review in repeats:  # last, as it takes the marker that leads here
                    self.api.send("PUT", f"{path}/reviews/{review}", body=WITHDRAWN_REVIEW)
        return first

    def review_bodies(self, number: int) -> list[str]:
        """The oldest first. This alone removes nothing."""
        listed = self.api.pages(f"{self.root}/pulls/{number}/reviews")
        return [post["body"] or "" for post in listed if self.includes(post)]

    def pull_from(self, head: str, repeatable: str | None = None) -> int | None:
        """The open one. A closed one counts as the first if it was for the commit `repeatable`."""
        listed = self.api.pages(f"{self.root}/pulls", head=head, state="all")
        pulls = {
            pull["number"]: pull["state"] == "open"
            for pull in filter(self.includes, listed)
            if pull["state"] == "open" or pull["head"]["sha"] == repeatable
        }
        for number in sorted(pulls)[1:]:
            if pulls[number]:
                with _at_best():
                    self.api.send("PATCH", f"{self.root}/pulls/{number}", state="closed")
        return min(pulls, default=None)

    def includes(self, post: Json) -> bool:
        return bool((post["user"] or {}).get("login") == self.login)

    def _singled(self, kind: str, posts: Iterable[Json]) -> dict[str, int]:
        first, repeats = self._by_marker(posts)
        for comment in repeats:
            self._delete(kind, comment)
        return first

    def _by_marker(self, posts: Iterable[Json]) -> tuple[dict[str, int], list[int]]:
        first: dict[str, int] = {}
        repeats = []
        for post in sorted(filter(self.includes, posts), key=lambda post: int(post["id"])):
            marker = (post["body"] or "").partition("\n")[0].rstrip()
            is_marked = marker.startswith(_MARKER_START)
            if is_marked and first.setdefault(marker, post["id"]) != post["id"]:
                repeats.append(post["id"])
        return first, repeats

    def _delete(self, kind: str, comment: int) -> None:
        with _at_best():
            self.api.send("DELETE", f"{self.root}/{kind}/comments/{comment}")


@contextmanager
def _at_best() -> Iterator[None]:
    """Another process may have been quicker, and a duplicate is no reason to stop a run."""
    try:
        yield
    except RefusedError as error:
        log.warning("A duplicate was not removed: %s", error)
