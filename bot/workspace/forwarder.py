"""Runs inside the sandbox, as a script: it joins a port there to the proxy's unix socket."""

import os
import selectors
import socket
import socketserver
import sys
from contextlib import suppress

PORT = 3128
IDLE_SECONDS = 300


def relay(one: socket.socket, other: socket.socket) -> None:
    """Pass bytes both ways, until either side hangs up or both fall silent."""
    with selectors.DefaultSelector() as selector, suppress(OSError):
        for source, sink in ((one, other), (other, one)):
            source.settimeout(IDLE_SECONDS)
            selector.register(source, selectors.EVENT_READ, (source, sink))
        while ready := selector.select(IDLE_SECONDS):
            for source, sink in (key.data for key, _ in ready):
                if not (data := source.recv(65536)):
                    return
                sink.sendall(data)


class _Forward(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        with socket.socket(socket.AF_UNIX) as proxy:
            proxy.connect(sys.argv[1])
            relay(self.request, proxy)


class _Server(socketserver.ThreadingTCPServer):
    request_queue_size = socket.SOMAXCONN


if __name__ == "__main__":
    server = _Server(("127.0.0.1", PORT), _Forward)
    if not os.fork():  # the parent's exit says that the port is open
        server.serve_forever()
