"""A topic to research or a question to answer, and what it may draw on."""

from bot.core.budget import Account
from bot.core.delegation import Inputs, Note
from bot.core.values import Request, RoleName, Span, Speaker, Value, model_of


class Inquiry(Value):
    text: str
    context: Request | None = None  # the issue or pull request that it was asked on
    span: Span  # from a commit to itself, unless it was asked on a pull request
    trusted: str
    models: dict[RoleName, str]
    account: Account

    def model(self, speaker: Speaker) -> str:
        return model_of(speaker, self.models)

    def inputs(self, *notes: Note) -> Inputs:
        """As prompts/inquiry.md shows them."""
        return Inputs(
            request=Request.from_text(self.text),
            linked=(self.context,) if self.context else (),
            span=self.span,
            trusted=self.trusted,
            notes=notes,
        )
