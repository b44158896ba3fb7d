"""The start of a conversation: system text, tools and the first message."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic.json_schema import GenerateJsonSchema

import bot
from bot.agents.bench import Desk
from bot.agents.roles import ROLES, TOOLS
from bot.core.delegation import Delegation
from bot.core.hidden import visible
from bot.core.hidden_characters import seen_in_code
from bot.core.portions import overview
from bot.core.text import fenced_for_agents
from bot.core.values import Json, Request, Value

_PACKAGE = Path(bot.__file__).parent
_PROMPTS = Environment(
    # Inside the package in a wheel, and beside it in a checkout.
    loader=FileSystemLoader([_PACKAGE / "prompts", _PACKAGE.parent / "prompts"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def _plain(text: str) -> str:
    """Behind a margin, other people's text cannot pose as a section of ours."""
    return "\n".join(f"> {line}" for line in seen_in_code(text).splitlines())


def _quoted(markdown: str) -> str:
    """For text that GitHub renders, and so may hide some of from people."""
    return _plain(visible(markdown))


def _asked(request: Request) -> str:
    return "\n>\n".join(filter(None, (_plain(request.title), _quoted(request.body))))


_PROMPTS.filters.update(plain=_plain, quoted=_quoted, asked=_asked, fenced=fenced_for_agents)


class Opening(Value):
    system: str
    tools: list[Json]
    content: list[Json]


def render(prompt: str, **variables: object) -> str:
    return _PROMPTS.get_template(prompt).render(variables).strip()


def open_conversation(delegation: Delegation, desk: Desk) -> Opening:
    role, inputs, repository = ROLES[delegation.brief], delegation.inputs, desk.repository
    top_level = [entry.label for entry in repository.entries(inputs.span.head)]
    excerpt = inputs.excerpt
    changed = excerpt.overview if excerpt else overview(desk.diff().within(inputs.paths), {}, ())
    facts = {**dict(delegation), "excerpt": excerpt, "changed": changed, "top_level": top_level}
    brief = render(role.brief, endings=list(role.endings), **facts)
    content: list[Json] = [{"type": "text", "text": brief}]
    if excerpt:
        text = render("change.md", **facts)
        content.insert(0, {"type": "text", "text": text, "cache_control": {"type": "ephemeral"}})
    offered = {name: TOOLS[name] for name in delegation.tools} | role.endings
    tools = [_described(name, arguments) for name, arguments in offered.items()]
    return Opening(system=render(role.system), tools=tools, content=content)


def _described(name: str, arguments: type[Value]) -> Json:
    schema = arguments.model_json_schema(schema_generator=_Untitled)
    del schema["title"]
    return {"name": name, "description": schema.pop("description"), "input_schema": schema}


class _Untitled(GenerateJsonSchema):
    """A field's title only repeats its name, at a price on every call."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False
