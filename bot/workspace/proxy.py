"""The set-up phase's only way out: an HTTP proxy, on a unix socket, to the listed registries."""

import re
import shutil
import socket
import socketserver
import threading
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, UnknownProtocol
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import psutil

from bot.core.registries import Endpoint, Registries, destination, is_local, refusal
from bot.workspace.forwarder import IDLE_SECONDS, relay

MAX_CONNECTIONS = 128
MAX_REFUSALS_KEPT = 10
_CONNECT_SECONDS = 15
_NOT_PASSED_ON = re.compile(r"(?i)connection|host|keep-alive|proxy-.*|te|transfer-encoding|upgrade")


@contextmanager
def serving(registries: Registries, path: Path) -> Iterator[set[Endpoint]]:
    """Gives the hosts that it has refused so far."""
    with _Proxy(registries, path) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield proxy.refused
        finally:
            proxy.shutdown()


class _Proxy(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def __init__(self, registries: Registries, path: Path) -> None:
        super().__init__(str(path), _Request)
        self.registries = registries
        self.refused: set[Endpoint] = set()
        self._places = threading.Semaphore(MAX_CONNECTIONS)

    def verify_request(self, request: Any, client_address: Any) -> bool:
        return self._places.acquire(blocking=False)

    def finish_request(self, request: Any, client_address: Any) -> None:
        try:
            with suppress(OSError):  # the client may hang up
                super().finish_request(request, client_address)
        finally:
            self._places.release()


class _RefusedError(Exception):
    pass


@dataclass(frozen=True)
class _Route:
    connection: HTTPConnection
    to_upstream: dict[str, str] | None = None  # headers for the operator's proxy, if it is used


class _Request(BaseHTTPRequestHandler):
    server: _Proxy
    timeout = IDLE_SECONDS
    rbufsize = 0  # what follows the headers belongs to the tunnel

    def do_CONNECT(self) -> None:
        self._serve("https", f"https://{self.path}", self._tunnel)

    def do_GET(self) -> None:
        self._serve("http", self.path, self._fetch)

    do_HEAD = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """A request's address may hold a token."""

    def _serve(self, scheme: str, address: str, act: Callable[[Endpoint, _Route], None]) -> None:
        if not (address.startswith(f"{scheme}://") and (target := destination(address))):
            self.send_error(HTTPStatus.BAD_REQUEST)
            return
        try:
            route = _route(self.server.registries, scheme, target)
            with closing(route.connection):
                act(target, route)
        except _RefusedError:
            if len(self.server.refused) < MAX_REFUSALS_KEPT:
                self.server.refused.add(target)
            self.send_error(HTTPStatus.FORBIDDEN, explain=refusal([target]))
        except (OSError, HTTPException, ValueError) as error:
            # Not its text, which may quote the address of the operator's proxy, password and all.
            self.send_error(HTTPStatus.BAD_GATEWAY, f"No way to {target} ({type(error).__name__})")

    def _tunnel(self, target: Endpoint, route: _Route) -> None:
        if route.to_upstream is not None:
            route.connection.set_tunnel(target.host, target.port, route.to_upstream)
            route.connection.connect()
        self.send_response_only(HTTPStatus.OK)
        self.end_headers()
        relay(self.connection, route.connection.sock)

    def _fetch(self, target: Endpoint, route: _Route) -> None:
        """One request, written anew, so that no second one can ride along to another host."""
        url = urlsplit(self.path)
        host = str(target).removesuffix(":80")
        path = (url.path or "/") + (f"?{url.query}" if url.query else "")
        del self.headers["Content-Length"]
        headers = dict(_passed_on(self.headers.items()), Host=host) | (route.to_upstream or {})
        asked = path if route.to_upstream is None else f"http://{host}{path}"
        route.connection.request(self.command, asked, headers=headers)
        with route.connection.getresponse() as response, suppress(OSError, HTTPException):
            self.send_response_only(response.status)
            for name, value in [*_passed_on(response.getheaders()), ("Connection", "close")]:
                self.send_header(name, value)
            self.end_headers()
            shutil.copyfileobj(response, self.wfile)


def _passed_on(headers: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(name, value) for name, value in headers if not _NOT_PASSED_ON.fullmatch(name)]


def _route(registries: Registries, scheme: str, target: Endpoint) -> _Route:
    """The name is resolved once, so that it cannot pass the check and then lead elsewhere."""
    if not registries.allow(target):
        raise _RefusedError
    upstream = None if proxy_bypass(str(target)) else getproxies().get(scheme)
    try:
        found = socket.getaddrinfo(target.host, target.port, type=socket.SOCK_STREAM)
    except socket.gaierror:
        if not upstream:  # which may be the only one that knows outside names
            raise
        found = []
    addresses = [str(place[0]) for *_, place in found]
    own = _own_addresses()
    is_here = any(is_local(address, own) for address in addresses)
    if is_here and not registries.allow_locally(target):
        raise _RefusedError
    return _by_way_of(upstream) if upstream and not is_here else _direct(target, addresses)


def _own_addresses() -> list[str]:
    return [
        each.address
        for interface in psutil.net_if_addrs().values()
        for each in interface
        if each.family in (socket.AF_INET, socket.AF_INET6)
    ]


def _direct(target: Endpoint, addresses: Iterable[str]) -> _Route:
    for address in addresses:
        with suppress(OSError):
            connection = HTTPConnection(address, target.port, timeout=_CONNECT_SECONDS)
            connection.connect()
            connection.sock.settimeout(IDLE_SECONDS)
            return _Route(connection)
    raise ConnectionError


def _by_way_of(upstream: str) -> _Route:
    url = urlsplit(upstream if "://" in upstream else f"http://{upstream}")
    if url.scheme != "http":
        raise UnknownProtocol(url.scheme)
    connection = HTTPConnection(url.netloc.rpartition("@")[2], timeout=IDLE_SECONDS)
    login = b64encode(unquote(f"{url.username}:{url.password or ''}").encode()).decode()
    return _Route(connection, {"Proxy-Authorization": f"Basic {login}"} if url.username else {})
