"""Set-up's proxy, against servers that these tests start on loopback. No name is looked up."""

import os
import socket
from base64 import b64encode
from contextlib import ExitStack

import pytest

from bot.cli.settings import read_settings
from bot.cli.wiring import make_sandbox
from bot.core.errors import GatecrewError
from bot.core.registries import Endpoint, Registries, listed
from bot.workspace import proxy
from bot.workspace.checkout import Checkout
from bot.workspace.host_registries import ask_host
from bot.workspace.sandbox import Bubblewrap, Job
from bot.workspace.workshop import Workshop
from tests.support.registry import Registry, certificate


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """Stands in for DNS. Each lookup takes the name's next address."""
    table, resolve = {}, socket.getaddrinfo

    def look_up(host, *rest, **options):
        if host != "127.0.0.1" and not table.get(host):
            raise socket.gaierror
        return resolve(table[host].pop(0) if host in table else host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    return table


@pytest.fixture(autouse=True)
def host_says(tmp_path, monkeypatch):
    """Puts fake tools ahead of the host's own."""
    (folder := tmp_path / "tools").mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def say(python3="", npm="", go="", yarn=""):
        for tool, text in {"python3": python3, "npm": npm, "go": go, "yarn": yarn}.items():
            answer = f"echo '{text}'" if text else "exit 1"
            (folder / tool).write_text(f"#!/bin/sh\npwd >> {folder}/asked\n{answer}")
            (folder / tool).chmod(0o755)

    say()
    return say


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *options, **more: stack.enter_context(Registry(*options, **more))


@pytest.fixture
def authority(tmp_path, monkeypatch):
    path = certificate(tmp_path)
    for name in ("SSL_CERT_FILE", "PIP_CERT", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"):
        monkeypatch.setenv(name, str(path))
    return path


@pytest.fixture
def set_up(sandbox, tmp_path):
    (files := tmp_path / "files").mkdir()
    return lambda command, hosts: Bubblewrap(registries=hosts and listed(hosts)).run(
        Job(command, files, 120, setting_up=True)
    )


@pytest.fixture
def send(tmp_path_factory):
    def send(request, hosts):
        path = tmp_path_factory.mktemp("proxy") / "socket"
        with proxy.serving(listed(hosts), path), socket.socket(socket.AF_UNIX) as client:
            client.settimeout(30)
            client.connect(str(path))
            client.sendall(f"{request}\r\n\r\n".encode())
            with client.makefile() as answer:
                return answer.readline().split()[1]

    return send


def fetch(url):
    return f"python3 -c 'import urllib.request as r; print(r.urlopen(\"{url}\").read())'"


@pytest.mark.parametrize("secure", [False, True])
def test_pip_and_npm_install_from_the_hosts_mirror(
    set_up, serve, host_says, authority, names, secure
):
    names["registry.example"] = ["127.0.0.1"] * 20
    mirror = serve(authority if secure else None, name="registry.example")
    host_says(python3=f"{mirror.url}/simple\n\n\n{'' if secure else mirror.host}", npm=mirror.url)

    outcome = set_up(
        "python3 -m pip install -q --disable-pip-version-check -t . greeting && python3 greeting.py"
        " && npm install --no-audit --fetch-retries=0 greeting && node node_modules/greeting",
        mirror.host,
    )

    assert "hello from pip" in outcome.output
    assert "hello from npm" in outcome.output
    assert (outcome.status, outcome.refused) == (0, set())


def test_another_port_is_not_reached_and_the_error_says_so(
    sandbox, serve, project, tmp_path, monkeypatch
):
    mirror, canary = serve(), serve()
    monkeypatch.setenv("GATECREW_REGISTRIES", f"{mirror.host}, 127.0.0.1")
    workshop = Workshop(make_sandbox(read_settings()), tmp_path / "workshop")
    commit = project.commit({"a": ""})
    repository = Checkout(project.path).borrow(tmp_path / "borrowed.git")
    tries = [fetch(mirror.url), fetch(canary.url), fetch(f"https://{canary.host}")]

    with pytest.raises(GatecrewError, match=f"refused `{canary.host}`.*GATECREW_REGISTRIES"):
        workshop.set_up(repository, commit, "; ".join([*tries, f"no_proxy=* {fetch(canary.url)}"]))
    assert (mirror.connections, canary.connections) == (1, 0)


def test_a_mirror_on_this_host_must_be_listed_by_the_operator(set_up, serve, host_says):
    canary = serve()
    host_says(npm=canary.url)

    outcome = set_up(fetch(canary.url), None)

    assert [*map(str, outcome.refused)] == [canary.host]
    assert canary.connections == 0


def test_a_listed_name_may_not_lead_to_this_host(send, serve, names, monkeypatch):
    canary = serve()
    monkeypatch.setattr("bot.core.registries.WEB_PORTS", {"https": canary.server_port})
    request = f"CONNECT registry.example:{canary.server_port} HTTP/1.1"
    names["registry.example"] = ["127.0.0.1", "127.0.0.1"]

    assert send(request, "registry.example") == "403"
    assert canary.connections == 0
    # Its second lookup was the last that could succeed, so there was no third.
    assert send(request, f"registry.example:{canary.server_port}") == "200"
    assert names["registry.example"] == []


def test_the_operators_own_proxy_is_used(set_up, serve, authority, monkeypatch):
    upstream = serve(behind=serve(authority))
    for name in ("HTTPS_PROXY", "HTTP_PROXY"):
        monkeypatch.setenv(name, f"http://me:p%40ssword@{upstream.host}")
    urls = ["https://registry.example/a", "http://registry.example/b?c", "https://other.example"]

    outcome = set_up("; ".join(["env", *map(fetch, urls)]), "registry.example")

    login = f"Basic {b64encode(b'me:p@ssword').decode()}"
    assert [(path, sent["Proxy-Authorization"]) for path, sent in upstream.requests] == [
        ("registry.example:443", login),
        ("http://registry.example/b?c", login),
    ]
    assert outcome.output.count("b'answered'") == 2
    assert "ssword" not in outcome.output


def test_no_proxy_is_obeyed(send, serve, monkeypatch):
    upstream = serve()
    monkeypatch.setenv("HTTP_PROXY", upstream.host)
    monkeypatch.setenv("NO_PROXY", ".inside.example")
    hosts = "a.inside.example, b.example"

    assert send("GET http://a.inside.example/ HTTP/1.1", hosts) == "502"
    assert send("GET http://b.example/ HTTP/1.1", hosts) == "200"
    assert [path for path, _ in upstream.requests] == ["http://b.example/"]


def test_a_request_cannot_carry_another_or_name_another_host(send, serve, monkeypatch):
    upstream = serve()
    monkeypatch.setenv("HTTP_PROXY", upstream.url)
    first = "GET http://a.example/ HTTP/1.1\r\nhost: other.example\r\nContent-Length: 9"

    assert send(f"{first}\r\n\r\nGET http://other.example/ HTTP/1.1", "a.example") == "200"
    assert upstream.requests == [
        ("http://a.example/", {"Accept-Encoding": "identity", "Host": "a.example"})
    ]


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("GET /", "400"),
        ("GET ftp://a.example/", "400"),
        ("CONNECT a.example:x", "400"),
        ("CONNECT a.example:22", "403"),
        ("PUT http://a.example/", "501"),
        ("GET http://a.example/", "502"),
    ],
)
def test_a_request_that_cannot_be_served(send, line, status):
    assert send(f"{line} HTTP/1.1", "a.example") == status


def test_the_default_is_what_the_hosts_tools_say(host_says, tmp_path):
    host_says(
        python3="https://me:secret@pip.example/simple\nfile:///a http://more.example:81\nfiles.example",
        npm="https://npm.example/",
        yarn="https://yarn.example",
        go="https://go.example|https://go2.example,direct\nsums.example+1234+key",
    )

    host, again = (ask_host(os.environ["PATH"]) for _ in range(2))

    assert sorted(map(str, host.registries.endpoints)) == [
        *("files.example", "go.example", "go2.example", "more.example:81"),
        *("npm.example", "pip.example", "sums.example", "yarn.example"),
    ]
    assert host.variables(listed("pip.example, go2.example")) == {
        "PIP_INDEX_URL": "https://pip.example/simple",
        "GOPROXY": "https://go2.example",
        "GOSUMDB": "sums.example+1234+key",
    }
    assert again is host
    assert (tmp_path / "tools/asked").read_text().split() == ["/"] * 4


def test_a_host_with_no_tools_allows_nothing(tmp_path):
    assert not ask_host(str(tmp_path)).registries.endpoints


def test_the_operator_can_add_to_the_default():
    usual, added = Endpoint("usual.example", 8443), Endpoint("added.example", 8443)
    defaults = Registries(frozenset({usual}))

    both, one = (listed(f"{first}{added}").besides(defaults) for first in ("default, ", ""))

    assert [both.allow(usual), both.allow(added), one.allow(usual)] == [True, True, False]
    assert [both.allow_locally(usual), both.allow_locally(added)] == [False, True]
