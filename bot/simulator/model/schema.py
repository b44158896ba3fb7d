"""The shape of a request. Whatever is not declared here is refused.

Every model is held to the newest ones' rules: no sampling settings, no forced tool choice and
no way to turn thinking off.
"""

from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from bot.simulator.model.errors import invalid

Json: TypeAlias = dict[str, Any]
Ttl: TypeAlias = Literal["5m", "1h"]


def as_blocks(content: Any) -> Any:
    """A bare string is shorthand for one text block."""
    if isinstance(content, str):
        return [{"type": "text", "text": content}] if content else []
    return content


class Shape(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    @classmethod
    def parse(cls, body: Json) -> Self:
        try:
            return cls.model_validate(body)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            reason = first["msg"].removeprefix("Value error, ")
            raise invalid(f"{place}: {reason}") from None


class CacheControl(Shape):
    type: Literal["ephemeral"]
    ttl: Ttl = "5m"


class Block(Shape):
    """One step of the prompt: a tool definition or a piece of content."""

    @field_validator("*")
    @classmethod
    def _not_null(cls, value: object) -> object:
        if value is None:
            raise ValueError("must be left out rather than null")
        return value

    def as_read(self) -> str:
        """The characters that count as tokens."""
        return self.model_dump_json(exclude_defaults=True)


class Cacheable(Block):
    # Left out of dumps: moving a mark changes neither a signature nor a cache key.
    cache_control: CacheControl | None = Field(default=None, exclude=True)


class Text(Cacheable):
    type: Literal["text"]
    text: str

    @field_validator("text")
    @classmethod
    def _not_blank(cls, text: str) -> str:
        if not text.strip():
            raise ValueError("text blocks must not be empty or all whitespace")
        return text

    def as_read(self) -> str:
        return self.text


Texts: TypeAlias = Annotated[list[Text], BeforeValidator(as_blocks)]


class Thinking(Block):
    type: Literal["thinking"]
    thinking: str
    signature: str

    def as_read(self) -> str:
        return self.thinking


class Caller(Shape):
    type: Literal["direct"]


class ToolUse(Cacheable):
    type: Literal["tool_use"]
    id: str
    name: str
    input: Json
    caller: Caller = Caller(type="direct")


class ToolResult(Cacheable):
    type: Literal["tool_result"]
    tool_use_id: str
    content: Texts = []
    is_error: bool = False

    @model_validator(mode="after")
    def _check_content(self) -> Self:
        if self.is_error and not self.content:
            raise ValueError("content must not be empty when is_error is true")
        if any(text.cache_control for text in self.content):
            raise ValueError("cache_control belongs on the tool_result, not inside its content")
        return self

    def as_read(self) -> str:
        return "".join(text.text for text in self.content)


class UserMessage(Shape):
    role: Literal["user"]
    content: Annotated[
        list[Annotated[Text | ToolResult, Field(discriminator="type")]],
        Field(min_length=1),
        BeforeValidator(as_blocks),
    ]


class AssistantMessage(Shape):
    role: Literal["assistant"]
    content: Annotated[
        list[Annotated[Text | Thinking | ToolUse, Field(discriminator="type")]],
        Field(min_length=1),
        BeforeValidator(as_blocks),
    ]


Message: TypeAlias = Annotated[UserMessage | AssistantMessage, Field(discriminator="role")]


class Tool(Cacheable):
    type: Literal["custom"] = "custom"
    name: str = Field(pattern=r"^[a-zA-Z0-9_-]{1,128}$")
    description: str = ""
    input_schema: Json
    strict: bool = False
    eager_input_streaming: bool = False

    @field_validator("input_schema")
    @classmethod
    def _describes_an_object(cls, schema: Json) -> Json:
        if schema.get("type") != "object":
            raise ValueError("type must be 'object'")
        return schema


class ToolChoice(Shape):
    type: Literal["auto", "none"]
    disable_parallel_tool_use: bool = False


class ThinkingConfig(Shape):
    type: Literal["adaptive"]
    display: Literal["summarized", "omitted"] | None = None


class OutputConfig(Shape):
    effort: Literal["low", "medium", "high", "xhigh", "max"] | None = None
    format: Json | None = None


class Conversation(Shape):
    """What both endpoints take."""

    model: str
    messages: list[Message] = Field(min_length=1)
    system: Texts = []
    tools: list[Tool] = []
    tool_choice: ToolChoice = ToolChoice(type="auto")
    thinking: ThinkingConfig = ThinkingConfig(type="adaptive")
    output_config: OutputConfig = OutputConfig()
    cache_control: CacheControl | None = None


class Metadata(Shape):
    user_id: str | None = None


class MessageRequest(Conversation):
    max_tokens: int = Field(ge=1)
    stream: bool = False
    metadata: Metadata = Metadata()
    service_tier: Literal["auto", "standard_only"] = "auto"
    stop_sequences: list[str] = []
