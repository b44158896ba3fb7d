"""What every page has, those of the first run too: templates, style and protective headers."""

from flask import Flask, Response
from jinja2 import StrictUndefined
from markupsafe import Markup

from bot.core.text import printable

POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": f"{POLICY}; form-action 'self'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def framed_app() -> Flask:
    app = Flask(__name__)
    app.jinja_options = {
        "autoescape": True,
        "finalize": as_text,
        "undefined": StrictUndefined,
        "trim_blocks": True,
        "lstrip_blocks": True,
    }
    app.after_request(_protected)
    return app


def as_text(value: object) -> object:
    """Every value in a template passes through here, and is then escaped."""
    if isinstance(value, Markup) or not isinstance(value, str):
        return value
    return printable(value).encode(errors="replace").decode()  # half of a surrogate pair


def _protected(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response
