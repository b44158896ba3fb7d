"""Keeping to GitHub's rate limits: those that it publishes, and any that it reports."""

import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from math import ceil

from github import GithubException, RateLimitExceededException

from bot.core.counts import count
from bot.core.errors import OutageError
from bot.core.pacing import RequestKind, Traffic
from bot.core.values import Json

UNSPECIFIED_WAIT = 60
LONGEST_WAIT = 3600  # no limit has a longer window
_LABELLING = re.compile(r"/issues/\d+/labels$")


class Throttle:
    """One installation's. Nothing sleeps here: the job is told when to come back."""

    def __init__(self, traffic: Traffic, installation: int) -> None:
        self._traffic = traffic
        self._installation = installation
        # An Enterprise Server has no limits unless they are turned on, and then says so.
        self._is_metered = False

    def admit(self, kind: RequestKind) -> None:
        wait = self._traffic.held_for(self._installation)
        if not wait and self._is_metered:
            wait = self._traffic.admit(self._installation, kind)
        if wait:
            raise _put_off(wait)
        count("github_requests", kind)

    def note_answer(self, headers: Json) -> None:
        self._is_metered |= "x-ratelimit-limit" in headers

    def note_refusal(self, error: GithubException) -> None:
        wait = wait_asked_by(error)
        count(
            "github_errors", "limited" if wait else "failed" if error.status >= 500 else "refused"
        )
        if wait:
            self._traffic.hold_off(self._installation, wait)
            raise _put_off(wait) from None


def kind_of(method: str, path: str) -> RequestKind:
    """GitHub does not list what counts as content, so all that makes something new does."""
    if method == "GET":
        return "read"
    is_new = method == "POST" and path.startswith("/repos/") and not _LABELLING.search(path)
    return "create" if is_new else "edit"


def wait_asked_by(error: GithubException) -> float | None:
    """None if it is no rate limit."""
    headers = error.headers or {}
    is_spent = headers.get("x-ratelimit-remaining") == "0"
    if not (
        isinstance(error, RateLimitExceededException)
        or error.status == 429
        or (error.status == 403 and (is_spent or "retry-after" in headers))
        or (error.status == 400 and is_spent)  # PyGithub's status for any error from GraphQL
    ):
        return None
    seconds: float = UNSPECIFIED_WAIT
    with suppress(LookupError, ValueError, OverflowError):
        if "retry-after" in headers:
            seconds = int(headers["retry-after"])
        elif is_spent:
            # By GitHub's clock, which ours need not agree with.
            sent = headers.get("date")
            now = parsedate_to_datetime(sent).timestamp() if sent else time.time()
            seconds = int(headers["x-ratelimit-reset"]) - now
    return min(max(seconds, 1), LONGEST_WAIT)


def _put_off(seconds: float) -> OutageError:
    return OutageError(f"GitHub's rate limit calls for a wait of {ceil(seconds)} s.", wait=seconds)
