"""A package registry on loopback, with one package for pip and one for npm."""

import io
import json
import socket
import ssl
import subprocess
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from bot.workspace.forwarder import relay

WHEEL = "greeting-1.0-py3-none-any.whl"


def certificate(folder):
    """One file, which holds a private authority's certificate and its key."""
    path = folder / "authority.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = "subjectAltName=DNS:registry.example"
    command = [*request.split(), "-addext", names, "-keyout", "-"]
    path.write_bytes(subprocess.run(command, capture_output=True, check=True).stdout)
    return path


def _wheel():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("greeting.py", "print('hello from pip')")
        about = "greeting-1.0.dist-info"
        archive.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0")
        archive.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        archive.writestr(f"{about}/RECORD", "")
    return content.getvalue()


def _tarball():
    files = {
        "package.json": b'{"name": "greeting", "version": "1.0.0"}',
        "index.js": b"console.log('hello from npm')",
    }
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


class Registry(ThreadingHTTPServer):
    """It also plays an operator's proxy, whose every tunnel leads to `behind`."""

    def __init__(self, authority=None, behind=None, name="127.0.0.1"):
        super().__init__(("127.0.0.1", 0), _Answer)
        self.behind, self.requests, self.connections = behind, [], 0
        self.host = f"{name}:{self.server_port}"
        self.url = f"{'https' if authority else 'http'}://{self.host}"
        if authority:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(authority)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def verify_request(self, *_):
        self.connections += 1
        return True

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Answer(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.requests.append((self.path, dict(self.headers)))
        dist = {"tarball": f"{self.server.url}/greeting.tgz"}
        versions = {"1.0.0": {"name": "greeting", "version": "1.0.0", "dist": dist}}
        body = {
            "/simple/greeting/": f'<!DOCTYPE html><a href="/{WHEEL}">{WHEEL}</a>'.encode(),
            f"/{WHEEL}": _wheel(),
            "/greeting": json.dumps({"name": "greeting", "versions": versions}).encode(),
            "/greeting.tgz": _tarball(),
        }.get(self.path, b"answered")
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        self.wfile.write(b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body))

    def do_CONNECT(self):
        self.server.requests.append((self.path, dict(self.headers)))
        self.send_response(200)
        self.end_headers()
        self.close_connection = True
        with socket.create_connection(self.server.behind.server_address) as behind:
            relay(self.connection, behind)

    def log_message(self, *_):
        pass
