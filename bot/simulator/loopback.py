"""Serves a stand-in over real HTTP, so that the real SDKs can be pointed at it."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread
from wsgiref.types import WSGIApplication

from werkzeug.serving import WSGIRequestHandler, make_server

STOP_POLL_SECONDS = 0.01


class QuietHandler(WSGIRequestHandler):
    # Otherwise each small chunk of a stream waits for the one before it to be acknowledged.
    disable_nagle_algorithm = True

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Keep the access log out of the demo's terminal."""


@contextmanager
def serving(app: WSGIApplication) -> Iterator[str]:
    """Serve `app` on a free loopback port, a thread per request, and yield its base URL."""
    server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=QuietHandler)
    listener = Thread(target=server.serve_forever, args=(STOP_POLL_SECONDS,), daemon=True)
    listener.start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        listener.join()
