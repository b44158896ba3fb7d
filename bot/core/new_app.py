"""What a person asks for on the first run, and the App that comes of it."""

import re
from contextlib import suppress
from ipaddress import ip_address
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, HttpUrl, ValidationError

from bot.core.errors import GatecrewError
from bot.core.values import Value

MAX_NAME_LENGTH = 34  # GitHub's limit
_LOGIN = re.compile(r"[a-z\d][\w-]{0,38}", re.ASCII | re.IGNORECASE)


class NewApp(Value):
    address: str  # at which GitHub reaches the server
    organisation: str | None  # without one, it is the App of whoever is signed in
    name: str

    @classmethod
    def asked(cls, address: str, organisation: str | None, name: str, github: str) -> Self:
        """From a form, for the GitHub at that address."""
        name = " ".join(name.split())
        if organisation is not None:
            organisation = organisation.strip().removeprefix("@")
            if not _LOGIN.fullmatch(organisation):
                raise GatecrewError(
                    "Give the organisation's name as it is in its address on GitHub, such as acme."
                )
        if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
            raise GatecrewError(f"Give the App a name of 1 to {MAX_NAME_LENGTH} characters.")
        return cls(address=_public(address.strip(), github), organisation=organisation, name=name)


class CreatedApp(Value):
    id: int
    name: str
    page: str
    private_key: str = Field(repr=False)
    webhook_secret: str = Field(repr=False)


def _public(address: str, github: str) -> str:
    try:
        url = HttpUrl(address if "://" in address else f"https://{address}")
    except ValidationError:
        raise GatecrewError("Give the public address, such as https://gatecrew.example.") from None
    has_path = (url.path or "").rstrip("/") not in ("", "/webhook")
    if has_path or url.query or url.fragment or url.username or url.password:
        raise GatecrewError("The public address must end after its host and port.")
    root = f"{url.scheme}://{urlsplit(str(url)).netloc}"
    if _is_this_machine(root):
        if not _is_this_machine(github):
            raise GatecrewError("GitHub cannot reach that address. On a laptop, give a tunnel's.")
    elif url.scheme != "https":
        raise GatecrewError("The public address must be https://, since passwords are sent to it.")
    return root


def _is_this_machine(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    return host.rpartition(".")[2] == "localhost"
