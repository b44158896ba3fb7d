"""The App's credentials, and what GitHub says of it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

from bot.cli.credentials import private_key, webhook_secret
from bot.cli.doctor.attempts import attempt, checked
from bot.cli.settings import Settings, required
from bot.core.checkup import Check, skipped
from bot.core.checkup.app import Rights, judge_events, judge_installations, judge_permissions
from bot.core.checkup.webhook import judge_deliveries, judge_hook
from bot.core.errors import GatecrewError, OutageError
from bot.core.secrets import keep_secret
from bot.github import standing
from bot.github.api import Api, RefusedError
from bot.github.app import App
from bot.github.manifest import EVENTS, PERMISSIONS
from bot.github.unpaced import Unpaced

T = TypeVar("T")

_NEEDED = Rights(PERMISSIONS, EVENTS)
_ASKED_OF_GITHUB = ("Permissions", "Events", "Installation", "Webhook", "Deliveries")
_NO_APP = (
    "There is none, and `gatecrew review`, `build`, `ask` and `research` need none. To work on "
    "GitHub's issues and pull requests, run `gatecrew serve` and open the link that it prints. "
    "If you have an App, run this with the server's user and environment."
)
_NOT_GITHUB = (
    "What answered is not GitHub's API. Check GATECREW_GITHUB_URL: "
    "for Enterprise Server it is https://HOST/api/v3."
)


def app_checks(settings: Settings) -> Iterator[Check]:
    if not settings.has_app:
        yield Check("App", "skipped", _NO_APP)
        return
    secret = yield from attempt("Credentials", lambda: webhook_secret(settings))
    app_id = yield from attempt("Credentials", lambda: _app_id(settings))
    app = yield from attempt("Credentials", lambda: _app(settings))
    if not (app_id and app):
        yield from skipped(("App", *_ASKED_OF_GITHUB), "the App's id and key")
        return
    if secret:
        yield Check("Credentials", "ok", "An App id, a private key and a webhook secret are set.")
    with app.own_api() as api:
        yield from _standing(api, settings.url)


def _standing(api: Api, public: str | None) -> Iterator[Check]:
    app = yield from attempt("App", lambda: _ask(standing.registration, api))
    if not app:
        yield from skipped(_ASKED_OF_GITHUB, "GitHub to accept the App")
        return
    yield Check("App", "ok", f"GitHub knows the key as that of {app.name}, owned by {app.owner}.")
    yield from judge_permissions(app, _NEEDED)
    yield judge_events(app, _NEEDED)
    yield from checked(
        "Installation", lambda: judge_installations(app, _ask(standing.installations, api), _NEEDED)
    )
    if hook := (yield from attempt("Webhook", lambda: _ask(standing.hook, api))):
        yield judge_hook(app, hook, public)
    if hook and not hook.url:
        yield from skipped(["Deliveries"], "a webhook")
    else:
        yield from checked(
            "Deliveries", lambda: [judge_deliveries(app, _ask(standing.recent_deliveries, api))]
        )


def _ask(question: Callable[[Api], T], api: Api) -> T:
    try:
        return question(api)
    except OutageError as error:
        raise GatecrewError(
            f"{error} Try again. If it lasts, check GATECREW_GITHUB_URL, the network, "
            "and any proxy or private certificate authority."
        ) from None
    except RefusedError as error:
        advice = {
            401: "Both are on its settings page. Check this host's clock too.",
            404: "Check GATECREW_APP_ID, and GATECREW_GITHUB_URL: for Enterprise Server it is "
            "https://HOST/api/v3.",
        }
        otherwise = "Check that GitHub's IP allow list and any proxy let this host through."
        raise GatecrewError(f"{error} {advice.get(error.status, otherwise)}") from None
    except (LookupError, TypeError, ValueError, AttributeError):
        raise GatecrewError(_NOT_GITHUB) from None


def _app_id(settings: Settings) -> str:
    return required(settings.app_id, "GATECREW_APP_ID", "the App ID on the App's settings page")


def _app(settings: Settings) -> App:
    """With no id it still tells whether the key is one."""
    keep_secret([key := private_key(settings)])
    return App(settings.github_url.rstrip("/"), settings.app_id or "0", key, Unpaced(), _Alone())


class _Alone:
    """Reads need no lock, and so no database."""

    def lock(self, name: str) -> AbstractContextManager[object]:
        return nullcontext()

    def check_ownership(self) -> None:
        pass
