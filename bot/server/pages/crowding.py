"""Pages get only so many of the server's threads, so that slow ones cannot hold up a webhook."""

import threading

from flask import Flask, g, request
from werkzeug.exceptions import ServiceUnavailable

from bot.server.pages.login import FOR_ANYONE

PAGE_THREADS = 4


def limit_pages(app: Flask) -> None:
    places = threading.BoundedSemaphore(PAGE_THREADS)

    @app.before_request
    def take_place() -> None:
        if request.endpoint in FOR_ANYONE:
            return
        g.has_place = places.acquire(blocking=False)  # waiting would hold a thread too
        if not g.has_place:
            raise ServiceUnavailable("The pages are busy. Try again in a moment.", retry_after=2)

    @app.teardown_request
    def leave_place(_error: BaseException | None) -> None:
        if g.pop("has_place", False):
            places.release()
