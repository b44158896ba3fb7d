"""What a set-up command is given in place of a network."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from bot.core.registries import Endpoint, Registries
from bot.workspace import forwarder, proxy
from bot.workspace.host_registries import ask_host

_INSIDE = Path("/proxy")
_PYTHON = Path(sys.base_prefix, "bin", f"python3.{sys.version_info.minor}")
_TRUST_STORES = ("SSL_CERT_FILE", "PIP_CERT", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")
_PROXY_VARIABLES = "HTTP_PROXY HTTPS_PROXY http_proxy https_proxy YARN_HTTP_PROXY YARN_HTTPS_PROXY"
_JAVA_OPTIONS = " ".join(
    f"-D{scheme}.proxyHost=127.0.0.1 -D{scheme}.proxyPort={forwarder.PORT}"
    for scheme in ("http", "https")
)


@dataclass(frozen=True)
class Network:
    variables: Mapping[str, str]
    mounts: Mapping[Path, Path] = field(default_factory=dict)  # place inside to source
    launcher: Sequence[str] = ()  # words to put before the command
    refused: set[Endpoint] = field(default_factory=set)


# Told that there is none, these tools make do with what set-up fetched.
NO_NETWORK = Network({"GOPROXY": "off", "GONOSUMDB": "*", "CARGO_NET_OFFLINE": "true"})


@contextmanager
def to_registries(listed: Registries | None, host_path: str) -> Iterator[Network]:
    host = ask_host(host_path)
    allowed = listed.besides(host.registries) if listed else host.registries
    mirrors = host.variables(allowed)
    stores = {name: os.environ[name] for name in _TRUST_STORES if os.environ.get(name)}
    start = f'"$0" -I -S {_INSIDE}/forwarder.py {_INSIDE}/socket && exec "$@"'
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(forwarder.__file__, folder)
        # As a variable it would overrule the project's own .npmrc.
        npm = mirrors.pop("npm_config_registry", None)
        (folder / "npmrc").write_text(f"registry={npm}\n" if npm else "")
        with proxy.serving(allowed, folder / "socket") as refused:
            yield Network(
                variables={
                    **dict.fromkeys(_PROXY_VARIABLES.split(), f"http://127.0.0.1:{forwarder.PORT}"),
                    "JAVA_TOOL_OPTIONS": _JAVA_OPTIONS,
                    "npm_config_globalconfig": str(_INSIDE / "npmrc"),
                    **mirrors,
                    **stores,
                },
                mounts={_INSIDE: folder, **{Path(store): Path(store) for store in stores.values()}},
                launcher=["/bin/sh", "-c", start, str(_PYTHON)],
                refused=refused,
            )
