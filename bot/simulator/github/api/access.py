"""Who the App is, and what it and a repository's people may do."""

from typing import Literal

from flask import Blueprint
from pydantic import BaseModel, Field

from bot.simulator.github import payloads
from bot.simulator.github.api.context import (
    current_repository,
    current_site,
    form,
    repository_routes,
    require_jwt,
)
from bot.simulator.github.payloads import Json
from bot.simulator.github.refusal import NotFound, Refusal, found

routes = Blueprint("app", __name__)
in_repository = repository_routes("repository")
routes.register_blueprint(in_repository)

COARSE_PERMISSIONS = {"maintain": "write", "triage": "read"}


class TokenRequest(BaseModel):
    repositories: list[str] = Field(default=[], max_length=500)
    repository_ids: list[int] = Field(default=[], max_length=500)
    permissions: dict[str, Literal["read", "write"]] = {}


@routes.get("/app")
def get_app() -> Json:
    require_jwt()
    return {**payloads.APP, "permissions": dict(current_site().installation.permissions)}


@routes.post("/app/installations/<int:installation_id>/access_tokens")
def create_token(installation_id: int) -> tuple[Json, int]:
    require_jwt()
    site, wanted = current_site(), form(TokenRequest)
    if installation_id != site.installation.id or site.installation.state == "deleted":
        raise NotFound
    site.installation.require_active()
    keys = {*wanted.repositories, *wanted.repository_ids}
    chosen = [repo for repo in site.repositories.values() if keys & {repo.name, repo.id}]
    if keys - {key for repo in chosen for key in (repo.name, repo.id)}:
        raise Refusal(422, "A repository does not exist, or the installation cannot reach it")
    token = site.installation.mint([repo.id for repo in chosen] or None, dict(wanted.permissions))
    return {
        "token": token.value,
        "expires_at": payloads.timestamp(token.expires_at),
        "permissions": token.permissions,
        "repository_selection": "selected" if chosen else "all",
        **({"repositories": [payloads.repository(repo) for repo in chosen]} if chosen else {}),
    }, 201


@in_repository.get("")
def get_repository() -> Json:
    return payloads.repository(current_repository())


@in_repository.get("/collaborators/<login>/permission")
def get_permission(login: str) -> Json:
    role = found(current_repository().roles.get(login))
    permission = COARSE_PERMISSIONS.get(role, role)
    return {"permission": permission, "role_name": role, "user": payloads.user(login)}
