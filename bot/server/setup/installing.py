"""The last steps, which the real server shows: installing the App, and a first label."""

from flask import Blueprint, Response, render_template
from flask.typing import ResponseReturnValue
from markupsafe import escape

from bot.core.errors import GatecrewError
from bot.github.app import App

INSTALLED = "/setup/installed"


def last_steps(app: App) -> Blueprint:
    routes = Blueprint("setup", __name__, template_folder="templates")

    # Where a reload of an earlier step, or its link, arrives once the App exists.
    @routes.get("/setup")
    @routes.get("/setup/created")
    def install() -> ResponseReturnValue:
        try:
            with app.own_api() as api:
                found = api.get("/app")
        except GatecrewError as error:
            return stopped("outage", 502, str(error))
        return install_page(found["name"], found["html_url"], password="")

    @routes.get(INSTALLED)
    def installed() -> str:
        return render_template("setup/installed.html")

    return routes


def install_page(name: str, page: str, password: str) -> str:
    """The password is escaped here, which spares it from redaction."""
    link = f"{page}/installations/new"
    return render_template("setup/install.html", name=name, link=link, password=escape(password))


def stopped(reason: str, status: int, cause: str = "") -> Response:
    return Response(render_template("setup/stopped.html", reason=reason, cause=cause), status)
