"""Which hosts the set-up phase may reach."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

from bot.core.errors import GatecrewError

SETTING = "GATECREW_REGISTRIES"
DEFAULT = "default"
WEB_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63}){0,15}|[0-9a-f]*:[0-9a-f:.]+")


class Endpoint(NamedTuple):
    host: str
    port: int | None = None  # None stands for the web's two

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{host}:{self.port}" if self.port else host


@dataclass(frozen=True)
class Registries:
    endpoints: frozenset[Endpoint]
    by_operator: frozenset[Endpoint] = frozenset()
    has_defaults: bool = False  # the operator's list adds to them

    def allow(self, target: Endpoint) -> bool:
        is_web = target.port in WEB_PORTS.values()
        return target in self.endpoints or (is_web and Endpoint(target.host) in self.endpoints)

    def allow_locally(self, target: Endpoint) -> bool:
        """Whether it may be a port of this very host, as a local mirror is."""
        return target in self.by_operator

    def besides(self, defaults: "Registries") -> "Registries":
        return (
            replace(self, endpoints=self.endpoints | defaults.endpoints)
            if self.has_defaults
            else self
        )


def endpoint(text: str) -> Endpoint | None:
    """That of `host`, `host:port` or a web address."""
    with suppress(ValueError):
        url = urlsplit(text if "://" in text else f"//{text}")
        host = (url.hostname or "").removesuffix(".")
        if url.scheme in ("", *WEB_PORTS) and _HOST.fullmatch(host) and url.port != 0:
            return Endpoint(host, url.port)
    return None


def destination(address: str) -> Endpoint | None:
    """Where a request for this web address goes."""
    scheme = address.partition("://")[0].lower()
    if scheme in WEB_PORTS and (found := endpoint(address)):
        return Endpoint(found.host, found.port or WEB_PORTS[scheme])
    return None


def listed(setting: str) -> Registries:
    entries = setting.replace(",", " ").split()
    for entry in entries:
        if not endpoint(entry):
            raise GatecrewError(
                f"{SETTING} holds `{entry.rpartition('@')[2]}`, which is not a host. List each as "
                "`registry.example` or `registry.example:8443`, with commas between them."
            )
    named = frozenset(filter(None, (endpoint(entry) for entry in entries if entry != DEFAULT)))
    return Registries(named, by_operator=named, has_defaults=DEFAULT in entries)


def is_local(address: str, own: Iterable[str]) -> bool:
    """Whether it leads to this host, whose addresses are `own`, or to its link."""
    ip = _ip(address)
    return ip.is_loopback or ip.is_link_local or ip.is_unspecified or ip in map(_ip, own)


def refusal(targets: Collection[Endpoint]) -> str:
    names = ", ".join(f"`{name}`" for name in sorted(map(str, targets)))
    return (
        f"Set-up was refused {names}. The operator lists what it may reach in {SETTING}, "
        f"where `{DEFAULT}` stands for what the host's own tools use."
    )


def _ip(address: str) -> IPv4Address | IPv6Address:
    ip = ip_address(address.partition("%")[0])
    return (ip.ipv4_mapped or ip) if isinstance(ip, IPv6Address) else ip
