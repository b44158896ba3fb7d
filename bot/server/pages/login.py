"""The login. Every route is behind it unless named here, wherever the request comes from."""

import hmac
import re
import threading
import time
from datetime import timedelta
from urllib.parse import quote

from flask import Flask, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import TooManyRequests

from bot.core.guessing import after_wrong_guess, is_beyond_guessing, seconds_to_wait
from bot.core.text import counted
from bot.server.services import Services
from bot.store.logins import Logins

COOKIE = "gatecrew_login"
FOR_ANYONE = ("webhook", "health", "static")

_OWN_PATH = re.compile(r"/(?!/)[\w/?&=%.,:;@+~#*!$'()-]*", re.ASCII)
_MAX_FORM_BYTES = 16 * 1024


def own_path(asked: str | None) -> str:
    """Where to go next, which is never another site."""
    return asked if asked and _OWN_PATH.fullmatch(asked) else "/"


def this_page() -> str:
    query = quote(request.query_string, safe="&=%+")
    return f"{quote(request.path)}?{query}".removesuffix("?") if request.method == "GET" else "/"


class Login:
    def __init__(self, services: Services, password: str) -> None:
        self._logins = Logins(services.database, password)
        self._password = password
        self._url = services.url
        # In memory, so that guesses cannot take the database's write lock from webhooks.
        self._debts: dict[str, float] = {}
        self._guessing = threading.Lock()

    def protect(self, app: Flask) -> None:
        app.before_request(self._admit)
        app.add_url_rule("/login", "login", self._form)
        app.add_url_rule("/login", "log_in", self._log_in, methods=["POST"])
        app.add_url_rule("/logout", "log_out", self._log_out, methods=["POST"])

    def _admit(self) -> ResponseReturnValue | None:
        if request.endpoint in FOR_ANYONE or request.routing_exception:
            return None
        request.max_content_length = _MAX_FORM_BYTES
        is_post = request.method == "POST"
        if is_post and request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
            abort(403, "That form was sent from another site.")
        if request.endpoint in ("login", "log_in"):
            return None
        if request.endpoint == "metrics" and request.authorization:
            given = request.authorization.token or request.authorization.get("password")
            return None if self._is_right(given or "", guesser="") else _challenge()
        if self._logins.state(_token()) != "open":
            is_scraper = request.endpoint == "metrics"
            return _challenge() if is_scraper else redirect(url_for("login", next=this_page()), 303)
        g.csrf = hmac.new(_token().encode(), b"csrf", "sha256").hexdigest()
        if is_post and not _same(request.form.get("csrf", ""), g.csrf):
            abort(403, "That form is out of date. Go back, reload the page and try again.")
        return None

    def _form(self) -> ResponseReturnValue:
        # A browser that has just arrived from another site may be logged in already.
        if self._logins.state(_token()) == "open":
            return redirect(own_path(request.args.get("next")), 303)
        return _login_page("")

    def _log_in(self) -> ResponseReturnValue:
        # A browser that has been here before has its own allowance, which strangers cannot use up.
        known = "" if self._logins.state(_token()) == "unknown" else _token()
        try:
            if not self._is_right(request.form.get("password", "").strip(), guesser=known):
                return _login_page("That is not the password."), 403
        except TooManyRequests as error:
            return _login_page(error.description), 429, error.get_headers()
        if known:
            self._logins.end(known)
        response = redirect(own_path(request.form.get("next")), 303)
        response.set_cookie(
            COOKIE,
            self._logins.begin(),
            max_age=timedelta(days=365),  # longer than the login, so that the browser stays known
            httponly=True,
            samesite="Lax",  # links from GitHub must carry it
            # Behind a tunnel or a proxy, only the browser knows that it is on HTTPS.
            secure=(request.origin or self._url or "").startswith("https:"),
        )
        return response

    def _log_out(self) -> ResponseReturnValue:
        self._logins.end(_token())
        return redirect(url_for("login"), 303)

    def _is_right(self, guess: str, guesser: str) -> bool:
        """It never sleeps, which would hold a thread. Addresses mean nothing behind a tunnel."""
        is_right = _same(guess, self._password)
        if is_beyond_guessing(self._password):
            return is_right
        with self._guessing:
            debt, now = self._debts.get(guesser, 0), time.monotonic()
            if wait := seconds_to_wait(debt, now):
                raise TooManyRequests(
                    f"Too many wrong passwords. Try again in {counted(wait, 'second')}.",
                    retry_after=wait,
                )
            if not is_right:
                self._debts[guesser] = after_wrong_guess(debt, now)
        return is_right


def _token() -> str:
    return request.cookies.get(COOKIE, "")


def _same(given: str, wanted: str) -> bool:
    return bool(given) and hmac.compare_digest(given.encode(), wanted.encode())


def _login_page(problem: str) -> str:
    return render_template("login.html", problem=problem, next=own_path(request.values.get("next")))


def _challenge() -> ResponseReturnValue:
    advice = {"error": "Give the pages' password as a bearer token, or by basic authentication."}
    return advice, 401, {"WWW-Authenticate": 'Basic realm="Gatecrew", charset="UTF-8"'}
