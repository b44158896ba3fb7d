"""A company's network on loopback: TLS from a private CA, and a proxy that is the only way out."""

import socket
import socketserver
import ssl
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from threading import Thread

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from werkzeug import Request, Response
from werkzeug.middleware.http_proxy import ProxyMiddleware
from werkzeug.serving import make_server

from bot.simulator.loopback import QuietHandler

HOST = "127.0.0.1"
PEM = serialization.Encoding.PEM


class Enterprise(ExitStack):
    def __init__(self, folder, hub, model_url):
        super().__init__()
        self.ca_file, self._host_file = _certificates(folder)
        self._fronts, self._tunnels = set(), set()
        self.served = []
        """Each path that was asked for over TLS."""
        hub.url = self.github = self._front(_as_enterprise_server(hub))
        self.model = self._front(
            ProxyMiddleware(Response(status=404), {"/v1": {"target": model_url}})
        )
        proxy = socketserver.ThreadingTCPServer((HOST, 0), lambda client, *_: self._tunnel(client))
        proxy.daemon_threads = True
        self.proxy = f"http://{HOST}:{self._run(proxy)}"

    @property
    def environment(self):
        others = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "NO_PROXY", "no_proxy")
        return dict.fromkeys(others, "") | {
            "SSL_CERT_FILE": str(self.ca_file),
            "HTTPS_PROXY": self.proxy,
            "GATECREW_GITHUB_URL": f"{self.github}/api/v3",
            "ANTHROPIC_BASE_URL": self.model,
        }

    def _run(self, server):
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.callback(server.server_close)
        self.callback(server.shutdown)
        return server.server_address[1]

    def _front(self, app):
        def through_the_proxy_only(environ, start_response):
            if environ["REMOTE_PORT"] not in self._tunnels:
                return Response(status=421)(environ, start_response)
            self.served.append(environ["PATH_INFO"])
            return app(environ, start_response)

        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self._host_file)
        options = {"threaded": True, "request_handler": QuietHandler, "ssl_context": tls}
        self._fronts.add(port := self._run(make_server(HOST, 0, through_the_proxy_only, **options)))
        return f"https://{HOST}:{port}"

    def _tunnel(self, client):
        with client.makefile("rb") as lines:
            verb, target, _ = next(lines).decode().split()
            while next(lines).strip():
                pass
        if verb != "CONNECT" or target not in {f"{HOST}:{port}" for port in self._fronts}:
            client.sendall(b"HTTP/1.1 403 Forbidden\r\n\r\n")
            return
        with socket.create_connection((HOST, int(target.partition(":")[2]))) as front:
            self._tunnels.add(front.getsockname()[1])
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            Thread(target=_pump, args=(client, front), daemon=True).start()
            _pump(front, client)


def _pump(source, sink):
    with suppress(OSError):
        while data := source.recv(2**16):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


def _as_enterprise_server(hub):
    @Request.application
    def moved(request):
        path = request.path
        if path.startswith(("/app", "/repos/", "/graphql", "/api/v3/graphql")):
            return Response(status=404)  # where github.com has them
        for theirs, ours in (("/api/v3", ""), ("/api", ""), ("/github-apps", "/apps")):
            if path.startswith(theirs):
                for key in ("PATH_INFO", "RAW_URI"):
                    request.environ[key] = request.environ[key].replace(theirs, ours, 1)
        response = Response.from_app(hub.web, request.environ)
        if response.is_json:
            response.data = response.data.replace(b"/apps/", b"/github-apps/")
        return response

    return moved


def _certificates(folder):
    """The files of a CA, and of the host's key and certificate."""
    ca_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    now, day = datetime.now(UTC), timedelta(days=1)

    def signed(name, subject_key, *extensions):
        names = [x509.Name.from_rfc4514_string(f"CN={each}") for each in ("Private CA", name)]
        serial, public = x509.random_serial_number(), subject_key.public_key()
        builder = x509.CertificateBuilder(*names, public, serial, now - day, now + day)
        for extension in extensions:
            builder = builder.add_extension(extension, isinstance(extension, x509.BasicConstraints))
        return builder.sign(ca_key, hashes.SHA256()).public_bytes(PEM)

    ca = signed(
        "Private CA",
        ca_key,
        x509.BasicConstraints(ca=True, path_length=0),
        x509.KeyUsage(*[False] * 5, True, *[False] * 3),  # only to sign certificates
        x509.SubjectKeyIdentifier.from_public_key(ca_key.public_key()),
    )
    host = signed(
        HOST,
        key,
        x509.SubjectAlternativeName([x509.IPAddress(ip_address(HOST))]),
        x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key()),
    )
    secret = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / "ca.pem").write_bytes(ca)
    (folder / "host.pem").write_bytes(secret + host)
    return folder / "ca.pem", folder / "host.pem"
