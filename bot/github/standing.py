"""How the App stands with GitHub: its registration, its installations and its webhook."""

from datetime import datetime
from itertools import islice
from urllib.parse import urljoin

from bot.core.checkup.app import Installation, Registration, Rights
from bot.core.checkup.webhook import Delivery, Hook
from bot.core.values import Json
from bot.github.api import Api, RefusedError
from bot.github.deliveries import LOG

RECENT_DELIVERIES = 50


def registration(api: Api) -> Registration:
    app = api.get("/app")
    owner = app["owner"]
    if "login" not in owner:
        account = f"/enterprises/{owner['slug']}"
    else:
        account = f"/organizations/{owner['login']}" if owner["type"] == "Organization" else ""
    return Registration(
        name=app["name"],
        owner=_name_of(owner),
        rights=_rights(app),
        settings_page=urljoin(app["html_url"], f"{account}/settings/apps/{app['slug']}"),
        install_page=f"{app['html_url']}/installations/new",
    )


def installations(api: Api) -> list[Installation]:
    return [
        Installation(
            account=_name_of(each["account"] or {}),
            rights=_rights(each),
            is_suspended=bool(each["suspended_at"]),
            has_all_repositories=each["repository_selection"] == "all",
            page=each["html_url"],
        )
        for each in api.pages("/app/installations")
    ]


def hook(api: Api) -> Hook:
    try:
        config = api.get("/app/hook/config")
    except RefusedError as error:
        if error.status != 404:
            raise
        config = {}
    return Hook(
        url=config.get("url") or "",
        has_secret=bool(config.get("secret")),
        verifies_certificate=str(config.get("insecure_ssl")) != "1",
    )


def recent_deliveries(api: Api) -> list[Delivery]:
    """The latest first."""
    return [
        Delivery(datetime.fromisoformat(each["delivered_at"]), each["status_code"], each["status"])
        for each in islice(api.cursor_pages(LOG), RECENT_DELIVERIES)
    ]


def _rights(holder: Json) -> Rights:
    return Rights(holder["permissions"], holder["events"])


def _name_of(account: Json) -> str:
    """An enterprise has no login."""
    return str(account.get("login") or account.get("slug") or "An account")
