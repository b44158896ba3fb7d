"""The web pages that create the App from a manifest, and install it.

No one signs in, and the App keeps the stand-in's one id, slug and key, whatever it is named.
"""

import secrets
from urllib.parse import urlencode

from flask import Blueprint, redirect, request
from flask.typing import ResponseReturnValue
from pydantic import ValidationError

from bot.simulator.github.api.context import current_site
from bot.simulator.github.installation import APP_SLUG
from bot.simulator.github.refusal import Invalid
from bot.simulator.github.registration import EVENT_PERMISSIONS, Manifest

routes = Blueprint("pages", __name__)


@routes.post("/settings/apps/new")
@routes.post("/organizations/<owner>/settings/apps/new")
def create_app(owner: str = "maintainer") -> ResponseReturnValue:
    """GitHub has the person confirm the name before it redirects."""
    site, manifest, code = current_site(), _manifest(), secrets.token_hex(20)
    site.registration.owner, site.registration.manifest = owner, manifest
    site.registration.events[:] = manifest.default_events
    site.registration.codes.add(code)
    site.installation.permissions.clear()
    site.installation.permissions.update(manifest.default_permissions)
    site.installation.state = "deleted"
    site.outbox.url = manifest.hook_attributes.url if manifest.hook_attributes.active else None
    state = {"state": request.values["state"]} if "state" in request.values else {}
    return redirect(f"{manifest.redirect_url}?{urlencode({'code': code, **state})}")


@routes.get(f"/apps/{APP_SLUG}/installations/new")
def offer_installation() -> str:
    return (
        '<!doctype html><title>Install</title><form method="post"><button>Install</button></form>'
    )


@routes.post(f"/apps/{APP_SLUG}/installations/new")
def install() -> ResponseReturnValue:
    site = current_site()
    site.install()
    if not ((manifest := site.registration.manifest) and manifest.setup_url):
        return "<!doctype html><title>Installed</title>"
    query = urlencode({"installation_id": site.installation.id, "setup_action": "install"})
    return redirect(f"{manifest.setup_url}?{query}")


def _manifest() -> Manifest:
    try:
        manifest = Manifest.model_validate_json(request.form.get("manifest", ""))
    except ValidationError as invalid:
        raise Invalid(str(invalid)) from invalid
    for event in manifest.default_events:
        if EVENT_PERMISSIONS.get(event) not in manifest.default_permissions:
            raise Invalid(f"Default events are not supported by permissions: {event}")
    return manifest
