"""Who the App is, and what it and a repository's people may do."""

from typing import Literal

from flask import Blueprint, request
from pydantic import BaseModel, Field

from bot.simulator.github import payloads
from bot.simulator.github.api.context import (
    current_repository,
    current_site,
    form,
    repository_routes,
)
from bot.simulator.github.installation import INSTALLATION_ID, verify_app_jwt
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


def _require_jwt() -> None:
    given = request.authorization
    verify_app_jwt((given.token or "") if given and given.type == "bearer" else "")


@routes.get("/app")
def get_app() -> Json:
    _require_jwt()
    return {**payloads.APP, "permissions": dict(current_site().installation.permissions)}


@routes.post("/app/installations/<int:installation_id>/access_tokens")
def create_token(installation_id: int) -> tuple[Json, int]:
    _require_jwt()
    if installation_id != INSTALLATION_ID:
        raise NotFound
    site, wanted = current_site(), form(TokenRequest)
    keys = {*wanted.repositories, *wanted.repository_ids}
    chosen = [repo for repo in site.repositories.values() if keys & {repo.name, repo.id}]
    if keys - {key for repo in chosen for key in (repo.name, repo.id)}:
        raise Refusal(422, "A repository does not exist, or the installation cannot reach it")
    names = [repo.full_name for repo in chosen]
    token = site.installation.mint(names or None, dict(wanted.permissions))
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
