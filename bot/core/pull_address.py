"""A pull request's address, as people paste it."""

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from bot.core.errors import GatecrewError

_ADDRESS = re.compile(
    r"""(?:https?://)? (?P<host>[a-z\d.-]+(?::\d+)?)
        / (?P<repository>[\w-]+/(?!\.\.?/)[\w.-]+)
        /pull/ (?P<number>[1-9]\d{0,9}) (?:\.diff|\.patch)? (?:[/?\#]\S*)?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


class PullAddress(NamedTuple):
    repository: str
    number: int


def parse_pull_address(text: str, api_url: str) -> PullAddress:
    """Only its names are kept, so no request goes to the host that it gives."""
    ours = _web_host(api_url)
    if not (found := _ADDRESS.fullmatch(text.strip().lstrip("<").rstrip(">.,"))):
        raise GatecrewError(
            f"--pr takes a pull request's address, such as https://{ours}/OWNER/NAME/pull/12."
        )
    if (host := found["host"].lower()) not in (ours, f"www.{ours}"):
        raise GatecrewError(
            f"That pull request is on {host}, but Gatecrew is set up for {ours}. Set "
            "GATECREW_GITHUB_URL to the API of the GitHub that has it, and that your token is for."
        )
    return PullAddress(found["repository"], int(found["number"]))


def _web_host(api_url: str) -> str:
    """GitHub's cloud has its API on a host of its own, and Enterprise Server under a path."""
    url = urlsplit(api_url.lower())
    return url.netloc if url.path.strip("/") else url.netloc.removeprefix("api.")
