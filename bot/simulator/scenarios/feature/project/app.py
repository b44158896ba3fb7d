"""The routes."""

import json
from dataclasses import asdict
from wsgiref.simple_server import make_server

from backend.database import connect
from backend.products import add_product, list_products
from frontend.products_page import products_page
from records import Conflict, Invalid

PAGES = {"/products": lambda database: products_page(list_products(database))}
ACTIONS = {
    "/api/products": lambda database, form: add_product(
        database, form.get("name"), form.get("cents")
    ),
}


def respond(database, method, path, body=b""):
    """The status, the content type and the text."""
    if method == "GET" and path in PAGES:
        return "200 OK", "text/html", PAGES[path](database)
    if method != "POST" or path not in ACTIONS:
        return _json("404 Not Found", {"error": "There is no such page."})
    try:
        return _json("201 Created", asdict(ACTIONS[path](database, _form(body))))
    except Invalid as error:
        return _json("422 Unprocessable Content", {"error": str(error)})
    except Conflict as error:
        return _json("409 Conflict", {"error": str(error)})


def _form(body):
    try:
        form = json.loads(body)
    except ValueError:
        form = None
    if not isinstance(form, dict):
        raise Invalid("Send a JSON object.")
    return form


def _json(status, content):
    return status, "application/json", json.dumps(content)


def application(database):
    def handle(environ, start_response):
        body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
        method, path = environ["REQUEST_METHOD"], environ["PATH_INFO"]
        status, kind, text = respond(database, method, path, body)
        start_response(status, [("Content-Type", f"{kind}; charset=utf-8")])
        return [text.encode()]

    return handle


if __name__ == "__main__":
    make_server("127.0.0.1", 8000, application(connect("purchasing.db"))).serve_forever()
