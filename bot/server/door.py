"""The listening socket, and waitress behind it."""

import socket
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress import wasyncore
from waitress.server import create_server

from bot.core.errors import GatecrewError
from bot.server.pages.crowding import PAGE_THREADS
from bot.server.spooling import Channel
from bot.server.web import MAX_BODY_BYTES

_HOLD_SECONDS = 8  # GitHub waits for ten


class Door:
    def __init__(self, listener: socket.socket, host: str) -> None:
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        self._listener = listener
        self._apps: list[WSGIApplication] = []
        self._is_open = threading.Event()

    @contextmanager
    def answering(self, app: WSGIApplication) -> Iterator[None]:
        """Within another's block it takes that one's place, and no connection is dropped."""
        self._apps.append(app)
        self._is_open.set()
        try:
            with nullcontext() if self._apps[1:] else _waitress(self._answer, self._listener):
                yield
        finally:
            self._apps.pop()

    def hold_for_the_next(self) -> None:
        """Later requests wait for the app that is about to take over."""
        self._is_open.clear()

    def _answer(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        self._is_open.wait(_HOLD_SECONDS)
        return self._apps[-1](environ, start_response)


@contextmanager
def listening(host: str, port: int) -> Iterator[Door]:
    with _bound(host, port) as listener:
        yield Door(listener, host)


def _bound(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise GatecrewError(
            f"Cannot listen on {host}:{port} ({error.strerror}). Choose another --host or --port."
        ) from None


@contextmanager
def _waitress(app: WSGIApplication, listener: socket.socket) -> Iterator[None]:
    channels: dict[int, Any] = {}
    server: Any = create_server(
        app,
        map=channels,
        sockets=[listener],
        threads=4 + PAGE_THREADS,  # webhooks always have four, and one write lock to share
        max_request_body_size=MAX_BODY_BYTES,
        # By default a hundred idle connections shut every webhook out for two minutes.
        connection_limit=500,
        channel_timeout=15,
        cleanup_interval=5,
        asyncore_use_poll=True,
    )
    server.channel_class = Channel
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(lambda: wasyncore.close_all(channels))
        thread.join()
