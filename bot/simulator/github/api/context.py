"""What every view needs from the request: who asks, about what, and which page."""

from collections.abc import Callable, Sequence
from typing import Annotated, TypeVar
from urllib.parse import urlencode

from flask import Blueprint, g, request
from pydantic import BaseModel, Field, ValidationError

from bot.simulator.github.account import Account
from bot.simulator.github.installation import Token, verify_app_jwt
from bot.simulator.github.payloads import Json
from bot.simulator.github.records import Pull
from bot.simulator.github.refusal import Invalid, Refusal, found
from bot.simulator.github.repository import Repository
from bot.simulator.github.site import Site

T = TypeVar("T")
Form = TypeVar("Form", bound=BaseModel)

Body = Annotated[str, Field(max_length=65_536)]
Text = Annotated[Body, Field(pattern=r"\S")]
"""A body that is not blank."""
Page = tuple[list[Json], dict[str, str]]
"""The items, and the headers that lead to the others."""

DEFAULT_PAGE_SIZE = 30
LARGEST_PAGE_SIZE = 100


def current_site() -> Site:
    site: Site = g.site
    return site


def current_token() -> Token:
    given = request.authorization
    is_token = given and given.type in ("token", "bearer")
    value = given.token if given and is_token else None
    return current_site().authenticate(value, reading=request.method == "GET")


def require_jwt() -> None:
    given = request.authorization
    verify_app_jwt((given.token or "") if given and given.type == "bearer" else "")


def require(permission: str, level: str | None = None) -> None:
    """Unless told the level, a GET needs read and anything else needs write."""
    level = level or ("read" if request.method == "GET" else "write")
    current_site().installation.require(current_token(), permission, level)


def repository_routes(name: str) -> Blueprint:
    """Routes under /repos/OWNER/NAME, whose views call `current_repository`."""
    routes = Blueprint(name, __name__, url_prefix="/repos/<owner>/<repo>")

    @routes.url_value_preprocessor
    def set_aside(_endpoint: str | None, values: dict[str, str] | None) -> None:
        if values:
            g.repository = values.pop("owner"), values.pop("repo")

    return routes


def current_repository(permission: str = "metadata") -> Repository:
    repo = current_site().repository(current_token(), *g.repository)
    require(permission, "read" if permission == "metadata" else None)
    return repo


def current_pull(number: int) -> Pull:
    issue = current_repository("pull_requests").issues.get(number)
    return found(issue if isinstance(issue, Pull) else None)


def current_commit(ref: str) -> str:
    if sha := current_repository().git.resolve(ref):
        return sha
    raise Refusal(422, f"No commit found for SHA: {ref}")


def app_in(repo: Repository) -> Account:
    """The App, or whoever else the token stands for."""
    return Account(repo, current_token().login)


def form(model: type[Form]) -> Form:
    try:
        return model.model_validate_json(request.get_data() or b"{}", strict=True)
    except ValidationError as invalid:
        problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in invalid.errors())
        raise Invalid(*problems) from invalid


def page_size() -> int:
    return min(max(request.args.get("per_page", DEFAULT_PAGE_SIZE, type=int), 1), LARGEST_PAGE_SIZE)


def paged(items: Sequence[T], show: Callable[[T], Json]) -> Page:
    size = page_size()
    page = max(request.args.get("page", 1, type=int), 1)
    last = -(-len(items) // size)
    neighbours = {"prev": page - 1, "first": 1} if page > 1 else {}
    neighbours |= {"next": page + 1, "last": last} if page < last else {}
    links = ", ".join(
        f'<{request.base_url}?{urlencode({**request.args.to_dict(), "page": number})}>; rel="{rel}"'
        for rel, number in neighbours.items()
    )
    shown = [show(item) for item in items[(page - 1) * size : page * size]]
    return shown, {"Link": links} if links else {}
