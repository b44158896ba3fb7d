"""The parts that the server and the local commands are both built from."""

import os
from pathlib import Path

from bot.agents.bench import Model
from bot.cli.settings import Settings, required
from bot.core.caps import GB, Caps
from bot.core.errors import GatecrewError
from bot.core.registries import listed
from bot.workspace.sandbox import Bubblewrap


def connect_model(settings: Settings) -> Model:
    key = required(settings.anthropic_api_key, "ANTHROPIC_API_KEY", "a key from the Claude Console")
    from bot.model.client import Model as Client  # the SDK takes seconds to import

    return Client(key, settings.anthropic_base_url)


def make_sandbox(settings: Settings) -> Bubblewrap:
    toolchains = [
        Path(folder).expanduser().resolve()
        for folder in settings.toolchains.split(os.pathsep)
        if folder
    ]
    return Bubblewrap(
        toolchains,
        secrets=list(filter(None, (settings.data_folder, settings.key_file))),
        registries=listed(settings.registries) if settings.registries else None,
        caps=Caps(
            memory=int(settings.sandbox_memory_gb * GB), disk=int(settings.sandbox_disk_gb * GB)
        ),
    )


def private_folder(settings: Settings) -> Path:
    settings.data_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return settings.data_folder


def share_trust_store() -> None:
    """OpenSSL reads SSL_CERT_FILE, but requests and git each have names of their own for it."""
    if not (file := os.environ.get("SSL_CERT_FILE")):
        return
    if not Path(file).is_file():
        raise GatecrewError(f"SSL_CERT_FILE names {file}, which is no file. Correct or unset it.")
    for name in ("REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO", "GIT_PROXY_SSL_CAINFO"):
        os.environ[name] = os.environ.get(name) or str(Path(file).absolute())
