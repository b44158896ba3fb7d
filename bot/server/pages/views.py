"""The pages behind the login."""

from typing import Any

from flask import Blueprint, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue

from bot.server.pages import charts, words
from bot.server.pages.login import own_path, this_page
from bot.server.pause import is_paused, set_paused
from bot.server.services import Services
from bot.store.overview import Overview

PERIODS = (7, 30, 90)


def pages(services: Services) -> Blueprint:
    blueprint, overview = Blueprint("pages", __name__), Overview(services.database)
    blueprint.record(lambda state: state.app.jinja_env.globals.update(words=words, charts=charts))

    @blueprint.app_context_processor
    def lazily() -> dict[str, Any]:
        """Only a page that shows the switch asks the database, which an error page must not."""
        return {"is_paused": lambda: is_paused(services.database), "this_page": this_page}

    @blueprint.get("/")
    def runs() -> str:
        return render_template("runs.html", page=overview.runs(request.args.get("page", 1, int)))

    @blueprint.get("/runs/<run_id>")
    def run(run_id: str) -> str:
        if not (timeline := overview.timeline(run_id)):
            abort(404, f"There is no such run. Closed ones are kept for {services.keep_days} days.")
        return render_template("run.html", timeline=timeline)

    @blueprint.get("/summary")
    def summary() -> str:
        days = request.args.get("days", "30")
        if days not in map(str, PERIODS):
            abort(400, "The summary covers 7, 30 or 90 days.")
        return render_template("summary.html", summary=overview.summary(int(days)), periods=PERIODS)

    @blueprint.post("/<any(pause, resume):switch>")
    def turn(switch: str) -> ResponseReturnValue:
        set_paused(services.database, switch == "pause")
        return redirect(own_path(request.form.get("next")), 303)

    return blueprint
