"""All that a server with no App serves: the pages that create one, for whoever has the link."""

import hmac
import json
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from flask import (
    Blueprint,
    Flask,
    abort,
    redirect,
    render_template,
    request,
    session,
    url_for,
)
from flask.typing import ResponseReturnValue
from markupsafe import escape

from bot.core.errors import GatecrewError
from bot.core.new_app import MAX_NAME_LENGTH, CreatedApp, NewApp
from bot.github.api import RefusedError
from bot.github.manifest import PERMISSIONS, Registrar, manifest
from bot.server.pages.frame import POLICY, framed_app
from bot.server.setup.installing import INSTALLED, install_page, stopped

_MAX_FORM_BYTES = 16 * 1024


@dataclass
class Setup:
    registrar: Registrar
    address: str | None
    password: str = field(repr=False)
    require_storable: Callable[[], None]
    store: Callable[[CreatedApp, str], None]
    show_link: Callable[[str], None]

    def __post_init__(self) -> None:
        self.finished = threading.Event()
        self._key = secrets.token_urlsafe()
        self._spent_keys: set[str] = set()
        self._created: CreatedApp | None = None  # GitHub gives it once, so it outlives a failure
        self._lock = threading.Lock()

    def offer_link(self) -> None:
        self.show_link(f"/setup?key={self._key}")

    def pages(self, session_key: bytes) -> Flask:
        routes = Blueprint("setup", __name__, url_prefix="/setup", template_folder="templates")
        routes.before_request(self._admit)
        routes.add_url_rule("", "form", self._form)
        routes.add_url_rule("", "confirm", self._confirm, methods=["POST"])
        routes.add_url_rule("/created", "created", self._finish)
        app = framed_app()
        app.config.update(
            SECRET_KEY=session_key,
            SESSION_COOKIE_NAME="gatecrew_setup",
            SESSION_COOKIE_SAMESITE="Lax",  # GitHub's redirect must carry it
            MAX_CONTENT_LENGTH=_MAX_FORM_BYTES,
        )
        app.register_blueprint(routes)
        app.add_url_rule("/", "home", lambda: redirect(url_for("setup.form")))
        app.add_url_rule("/healthz", "health", lambda: {"status": "setup"})
        app.add_url_rule("/webhook", "webhook", _no_webhooks, methods=["POST"])
        return app

    def _admit(self) -> ResponseReturnValue | None:
        """A link admits one browser, which from then on is known by its cookie."""
        key = request.args.get("key", "")
        with self._lock:
            # A HEAD is no person: it is a program that looks at links.
            if _same(key, self._key) and request.method == "GET":
                self._spent_keys.add(key)
                self._key = secrets.token_urlsafe()
                session.setdefault("state", secrets.token_urlsafe())
        if "state" in session:
            return redirect(url_for("setup.form"), 303) if key else None
        if key in self._spent_keys:
            self.offer_link()
        return stopped("spent" if key in self._spent_keys else "stranger", 403)

    def _form(self, problem: str = "") -> str:
        defaults = {
            "address": self.address or "",
            "owner": "organisation",
            "organisation": "",
            "name": "",
        }
        return render_template(
            "setup/form.html",
            given=defaults | request.form.to_dict(),
            problem=problem,
            state=escape(session["state"]),
            github=self.registrar.web_address,
            longest_name=MAX_NAME_LENGTH,
        )

    def _confirm(self) -> ResponseReturnValue:
        _require_own_state()
        form, github = request.form, self.registrar.web_address
        organisation = None if form.get("owner") == "user" else form.get("organisation", "")
        try:
            app = NewApp.asked(form.get("address", ""), organisation, form.get("name", ""), github)
            self.require_storable()
            self.registrar.require_reachable()
        except GatecrewError as error:
            return self._form(str(error)), 400
        session["address"] = app.address
        # Back to where the cookie is. Behind a tunnel, only the browser knows that it is HTTPS.
        here = request.origin if "://" in (request.origin or "") else request.host_url.rstrip("/")
        wanted = manifest(app, f"{here}{url_for('setup.created')}", app.address + INSTALLED)
        page = render_template(
            "setup/confirm.html",
            app=app,
            permissions=PERMISSIONS,
            action=escape(f"{self.registrar.form_address(app)}?state={session['state']}"),
            manifest=escape(json.dumps(wanted)),
        )
        # With no form-action, which would bind GitHub's redirects too, as to a single sign-on.
        return page, {"Content-Security-Policy": POLICY}

    def _finish(self) -> ResponseReturnValue:
        _require_own_state()
        if not ("address" in session and (code := request.args.get("code"))):
            return redirect(url_for("setup.form"), 303)
        with self._lock:
            app = self._created = self._created or self._redeem(code)
            if not self.finished.is_set():
                try:
                    self.store(app, session["address"])
                except GatecrewError as error:
                    return stopped("unstored", 500, str(error))
                self.finished.set()
        return install_page(app.name, app.page, self.password)

    def _redeem(self, code: str) -> CreatedApp:
        try:
            return self.registrar.redeem(code)
        except GatecrewError as error:
            is_expired = isinstance(error, RefusedError) and error.status == 404
            abort(stopped("expired", 410) if is_expired else stopped("unredeemed", 502, str(error)))


def _require_own_state() -> None:
    if not _same(request.values.get("state", ""), session["state"]):
        abort(stopped("foreign", 403))


def _same(given: str, wanted: str) -> bool:
    return hmac.compare_digest(given.encode(), wanted.encode())


def _no_webhooks() -> ResponseReturnValue:
    return {"error": "Gatecrew has no App yet. Open the link that `gatecrew serve` printed."}, 503
