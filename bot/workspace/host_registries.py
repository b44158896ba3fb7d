"""The registries that this host's own pip, npm, Yarn and Go use. Asking them needs no network."""

import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from bot.core.errors import GatecrewError
from bot.core.registries import Registries, destination, endpoint

# No command of pip's prints its defaults. A Python without pip has the one that `venv` installs.
_ASK_PIP = """
import glob, sys, sysconfig
for folder in sysconfig.get_config_var("WHEEL_PKG_DIR"), sysconfig.get_path("stdlib"):
    for place in ("", "/ensurepip/_bundled") if folder else ():
        sys.path += glob.glob(f"{folder}{place}/pip-*.whl")
from pip._internal.commands import create_command
from pip._internal.models.index import PyPI
options, _ = create_command("install").parse_args([])
print(options.index_url)
print(*options.extra_index_urls)
print(PyPI.file_storage_domain)
print(*options.trusted_hosts)
"""
_OFFLINE = {
    "GOTOOLCHAIN": "local",
    "npm_config_update_notifier": "false",
    "COREPACK_ENABLE_NETWORK": "0",
}
_LOGIN = re.compile(r"(?<=://)[^/\s]*@")


@dataclass(frozen=True)
class HostRegistries:
    addresses: dict[str, list[str]]  # by the variable that tells a tool of them
    others: list[str]  # hosts that the tools turn to by themselves
    trust: dict[str, str]  # the variables that say how downloads are checked

    @property
    def registries(self) -> Registries:
        names = [*self.others, *(each for some in self.addresses.values() for each in some)]
        return Registries(frozenset(filter(None, map(endpoint, names))))

    def variables(self, allowed: Registries) -> dict[str, str]:
        """What sends the sandbox's tools to the same mirrors, as far as those are allowed."""
        return {name: value for name, value in self.trust.items() if value} | {
            name: ("," if name == "GOPROXY" else " ").join(usable)
            for name, addresses in self.addresses.items()
            if (usable := [a for a in addresses if (to := destination(a)) and allowed.allow(to)])
        }


@cache
def ask_host(path: str) -> HostRegistries:
    """`path` is where to look for the tools."""
    index, extra, storage, plain = _ask(["python3", "-I", "-c", _ASK_PIP], path, lines=4)
    (npm,) = _ask(["npm", "config", "get", "registry"], path, lines=1)
    (yarn,) = _ask(["yarn", "config", "get", "registry"], path, lines=1)
    go, sums = _ask(["go", "env", "GOPROXY", "GOSUMDB"], path, lines=2)
    said = {
        "PIP_INDEX_URL": index,
        "PIP_EXTRA_INDEX_URL": extra,
        "npm_config_registry": npm,
        "GOPROXY": go,
    }
    return HostRegistries(
        {name: re.findall(r"https?://[^\s,|]+", text) for name, text in said.items()},
        # Go's checksum database is `off`, or `name+key address` with the last two optional.
        [storage, yarn, *(word.partition("+")[0] for word in sums.split()[-1:] if word != "off")],
        {"PIP_TRUSTED_HOST": plain, "GOSUMDB": sums},
    )


def _ask(command: Sequence[str], path: str, lines: int) -> list[str]:
    """Asked in the root folder, since these tools obey files in every folder above their own."""
    try:
        said = subprocess.run(
            command,
            cwd="/",
            env={**os.environ, **_OFFLINE, "PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=60,
            check=True,
        ).stdout
    except (OSError, subprocess.CalledProcessError):
        said = ""
    except subprocess.TimeoutExpired:
        raise GatecrewError(f"This host's `{command[0]}` did not name its registry.") from None
    return [*_LOGIN.sub("", said).splitlines(), *[""] * lines][:lines]
