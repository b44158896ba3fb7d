"""Who the App is, and what it and a repository's people may do."""

from typing import Literal

from flask import Blueprint
from pydantic import BaseModel, Field

from bot.simulator.github import payloads
from bot.simulator.github.api.context import (
    Page,
    current_repository,
    current_site,
    current_token,
    form,
    paged,
    repository_routes,
    require_jwt,
)
from bot.simulator.github.installation import private_key_pem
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
    return payloads.app(current_site())


@routes.post("/app-manifests/<code>/conversions")
def convert_manifest(code: str) -> tuple[Json, int]:
    site = current_site()
    if code not in site.registration.codes:
        raise NotFound
    site.registration.codes.remove(code)
    return {
        **payloads.app(site),
        "client_id": "Iv1.unused",
        "client_secret": "unused",
        "webhook_secret": site.outbox.secret,
        "pem": private_key_pem(),
    }, 201


@routes.get("/app/hook/config")
def get_hook_config() -> Json:
    require_jwt()
    if not (url := current_site().outbox.url):
        raise NotFound
    return {"url": url, "content_type": "json", "secret": "********", "insecure_ssl": "0"}


@routes.get("/app/installations")
def list_installations() -> Page:
    require_jwt()
    site = current_site()
    return paged([] if site.installation.state == "deleted" else [site], payloads.installation)


@routes.get("/user")
def get_user() -> Json:
    if (login := current_token().login).endswith("[bot]"):
        raise Refusal(403, "Resource not accessible by integration")
    return payloads.user(login)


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
