"""The labels that a repository offers."""

from pydantic import BaseModel, Field

from bot.simulator.github import payloads
from bot.simulator.github.api.context import (
    Page,
    current_repository,
    form,
    paged,
    repository_routes,
)
from bot.simulator.github.payloads import Json
from bot.simulator.github.records import Label
from bot.simulator.github.refusal import Invalid

routes = repository_routes("labels")


class LabelForm(BaseModel):
    name: str = Field(min_length=1, max_length=50)
    color: str = Field(default="ededed", pattern="^[0-9a-fA-F]{6}$")
    description: str = Field(default="", max_length=100)


@routes.get("/labels")
def list_labels() -> Page:
    repo = current_repository("issues")
    return paged(list(repo.labels), lambda name: payloads.label(repo, name))


@routes.post("/labels")
def create_label() -> tuple[Json, int]:
    repo, new = current_repository("issues"), form(LabelForm)
    if new.name.lower() in map(str.lower, repo.labels):
        raise Invalid("name: already_exists")
    repo.labels[new.name] = Label(new.color, new.description)
    return payloads.label(repo, new.name), 201
