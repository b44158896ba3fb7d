"""A conversation laid out as the model meets it: tools, then system, then messages."""

import hashlib
import math
from dataclasses import dataclass

from bot.simulator.model.schema import Block, Cacheable, Conversation, Ttl

CHARACTERS_PER_TOKEN = 4


def tokens_in(characters: int) -> int:
    return math.ceil(characters / CHARACTERS_PER_TOKEN)


@dataclass(frozen=True)
class Prefix:
    """The prompt from its start to the end of one block."""

    digest: str
    tokens: int
    reaches_messages: bool


class Prompt:
    """Every prefix of a conversation, found in one pass with a running hash."""

    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.prefixes: list[Prefix] = []
        self.breakpoints: dict[int, Ttl] = {}
        self.digest_before_message: list[str] = []
        self._hash = hashlib.sha256()
        self._characters = 0

        for tool in conversation.tools:
            self._append("tools", tool)
        for text in conversation.system:
            self._append("system", text)
        for message in conversation.messages:
            self.digest_before_message.append(self.digest)
            for block in message.content:
                self._append(message.role, block)
        if conversation.cache_control:
            self.breakpoints.setdefault(len(self.prefixes) - 1, conversation.cache_control.ttl)

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()

    @property
    def tokens(self) -> int:
        return tokens_in(self._characters)

    def _append(self, section: str, block: Block) -> None:
        self._hash.update(f"{section}:{block.model_dump_json()}".encode())
        self._characters += len(block.as_read())
        if isinstance(block, Cacheable) and block.cache_control:
            self.breakpoints[len(self.prefixes)] = block.cache_control.ttl
        self.prefixes.append(Prefix(self.digest, self.tokens, section in ("user", "assistant")))


def thinking_after(digest: str) -> dict[str, str]:
    """The block that opens a reply, signed over the prompt that the reply answers."""
    return {"type": "thinking", "thinking": "", "signature": digest}
