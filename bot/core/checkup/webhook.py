"""Whether GitHub's webhooks have somewhere to go, and how the last of them fared."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from ipaddress import ip_address
from urllib.parse import urlsplit

from bot.core.checkup import Check, Status
from bot.core.checkup.app import Registration

_PUBLIC_GITHUB = "github.com"
_OWN_SECRET = "GATECREW_WEBHOOK_SECRET (in the environment, or in the data folder's app.json)"


@dataclass(frozen=True)
class Hook:
    url: str  # empty if the webhook is not active
    has_secret: bool
    verifies_certificate: bool


@dataclass(frozen=True)
class Delivery:
    at: datetime
    status: int
    words: str  # GitHub's own, for how it ended

    @property
    def was_taken(self) -> bool:
        return 200 <= self.status < 300

    @property
    def was_answered(self) -> bool:
        """GitHub makes up a status for a connection that failed, so only its words can tell."""
        return self.was_taken or str(self.status) in self.words.split()[-1:]


def judge_hook(app: Registration, hook: Hook, public: str | None) -> Check:
    try:
        return Check("Webhook", *_hook_verdict(app, hook, public))
    except ValueError:
        text = f"The webhook's URL is no web address. Correct it at {app.settings_page}"
        return Check("Webhook", "failed", text)


def _hook_verdict(app: Registration, hook: Hook, public: str | None) -> tuple[Status, str]:
    page, url = app.settings_page, urlsplit(hook.url)
    # The rest of an address may hold a password or a token.
    shown = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"
    is_private = _is_private(url.hostname or "")
    wanted = f"the server's public address, followed by /webhook, at {page}"
    if not hook.url:
        return "failed", f'The App has no active webhook. Tick "Active" and enter {wanted}'
    if is_private and urlsplit(page).hostname == _PUBLIC_GITHUB:
        return "failed", f"GitHub cannot reach {shown}. On a laptop, use a tunnel. Enter {wanted}"
    if not hook.has_secret:
        return "failed", (
            "The webhook has no secret, so the server refuses every delivery. "
            f"Enter the value of {_OWN_SECRET} at {page}"
        )
    if not url.path.endswith("/webhook"):
        return "warning", f"GitHub sends to {shown}. Unless a proxy rewrites that, enter {wanted}"
    if not (is_private or (url.scheme == "https" and hook.verifies_certificate)):
        return "warning", (
            f"Deliveries to {shown} can be read on the way. "
            f"Use https, with SSL verification enabled, at {page}"
        )
    if urlsplit(public or "").hostname != url.hostname:
        links = "lead to another host" if public else "have no link to their runs"
        return "warning", (
            f"GitHub sends to {shown}, but checks {links}. Set GATECREW_URL to the pages' address."
        )
    return "ok", f"GitHub sends to {shown}"


def _is_private(host: str) -> bool:
    try:
        return not ip_address(host).is_global
    except ValueError:
        return host.rpartition(".")[2] in ("localhost", "local", "internal")


def judge_deliveries(app: Registration, recent: Sequence[Delivery]) -> Check:
    """By the latest, which comes first: earlier faults may have been mended since."""
    if not recent:
        return Check(
            "Deliveries",
            "skipped",
            "GitHub has sent none lately, so the address and the secret are untried. With the "
            "server running, comment `/gatecrew help` on an issue, then run this again.",
        )
    latest, failures = recent[0], sum(not each.was_taken for each in recent)
    when = f"The latest, at {latest.at.astimezone(UTC):%Y-%m-%d %H:%M} UTC,"
    if latest.was_taken:
        earlier = f" Before it, {failures} of the last {len(recent)} failed." if failures else ""
        return Check("Deliveries", "ok", f"{when} was accepted.{earlier}")
    retry = f"Then redeliver it at {app.settings_page}/advanced"
    return Check("Deliveries", "failed", f"{when} {_fault(latest)} {retry}")


def _fault(delivery: Delivery) -> str:
    status = delivery.status
    if not delivery.was_answered:
        return (
            f"did not reach the server ({delivery.words}). Start `gatecrew serve`, and check that "
            "the webhook's address leads to it from outside, with a valid certificate."
        )
    if status == 401:
        return (
            "was refused for its signature (401). Give the App's webhook secret and the server's "
            f"{_OWN_SECRET} the same value, and restart the server."
        )
    if status == 503:
        return (
            "found the server unavailable (503). Finish its set-up, or see its log for a full "
            "disk or a lost database."
        )
    if status in (502, 504) or status >= 520:
        return (
            f"reached a proxy or tunnel, but no server behind it ({status}). "
            "Start `gatecrew serve` on the port that it forwards to."
        )
    if status in (404, 405) or 300 <= status < 400:
        return (
            f"went to an address that takes no webhooks ({status}). Make the webhook's address "
            "the server's own, followed by /webhook: GitHub follows no redirect."
        )
    return (
        f"was answered with {status}. See the server's log and, if it is not there, "
        "let GitHub through the proxy or firewall in front."
    )
