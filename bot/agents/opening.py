"""The start of a conversation: system text, tools and the first message."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic.json_schema import GenerateJsonSchema

import bot
from bot.agents.bench import Desk
from bot.agents.roles import ROLES, TOOLS
from bot.core.delegation import Delegation
from bot.core.hidden import visible
from bot.core.values import Json, Value

SUBMIT = "submit"

_PACKAGE = Path(bot.__file__).parent
_PROMPTS = Environment(
    # Inside the package in a wheel, and beside it in a checkout.
    loader=FileSystemLoader([_PACKAGE / "prompts", _PACKAGE.parent / "prompts"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
# Behind a margin, other people's text cannot pose as a section of ours.
_PROMPTS.filters["quoted"] = lambda text: "\n".join(
    f"> {line}" for line in visible(text).splitlines()
)


class Opening(Value):
    system: str
    tools: list[Json]
    content: list[Json]


def render(prompt: str, **variables: object) -> str:
    return _PROMPTS.get_template(prompt).render(variables).strip()


def open_conversation(delegation: Delegation, desk: Desk) -> Opening:
    role, inputs, repository = ROLES[delegation.brief], delegation.inputs, desk.repository
    whole = desk.diff().within(inputs.paths)
    top_level = [entry.label for entry in repository.entries(inputs.span.head)]
    facts = {**dict(delegation), "changed": whole.files, "top_level": top_level}
    content: list[Json] = [{"type": "text", "text": render(role.brief, **facts)}]
    if role.reads_diff:
        diff = whole
        if inputs.since:
            # A task's fault may have been mended in a file that the task never touched.
            paths = None if inputs.task else inputs.paths
            diff = repository.diff(inputs.since, inputs.span.head).within(paths)
        text = render("change.md", diff=diff, **facts)
        content.insert(0, {"type": "text", "text": text, "cache_control": {"type": "ephemeral"}})
    tools = [_described(name, TOOLS[name]) for name in delegation.tools]
    return Opening(
        system=render(role.system), tools=[*tools, _described(SUBMIT, role.output)], content=content
    )


def _described(name: str, arguments: type[Value]) -> Json:
    schema = arguments.model_json_schema(schema_generator=_Untitled)
    del schema["title"]
    return {"name": name, "description": schema.pop("description"), "input_schema": schema}


class _Untitled(GenerateJsonSchema):
    """A field's title only repeats its name, at a price on every call."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False
