"""The prompt cache: which input tokens are read, which written and which paid for in full."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from bot.simulator.model.catalog import limits_of
from bot.simulator.model.prompt import Prompt
from bot.simulator.model.schema import Ttl

LOOKBACK_BLOCKS = 20
SECONDS: dict[Ttl, int] = {"5m": 300, "1h": 3600}


@dataclass
class Usage:
    input_tokens: int = 0
    cache_read_input_tokens: int = 0
    ephemeral_5m_input_tokens: int = 0
    ephemeral_1h_input_tokens: int = 0
    output_tokens: int = 0

    @property
    def cache_creation_input_tokens(self) -> int:
        return self.ephemeral_5m_input_tokens + self.ephemeral_1h_input_tokens


@dataclass
class _Entry:
    lifetime: int
    last_used: float


class PromptCache:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._entries: dict[Hashable, _Entry] = {}
        self._lock = threading.Lock()

    def read(self, prompt: Prompt) -> Usage:
        """Account for a prompt as it arrives. What it writes is readable only after `write`."""
        breakpoints = _long_enough_breakpoints(prompt)
        read = covered = max((self._tokens_found(prompt, at) for at in breakpoints), default=0)
        written = dict.fromkeys(SECONDS, 0)
        for at, ttl in breakpoints.items():
            new = max(prompt.prefixes[at].tokens - covered, 0)
            written[ttl] += new
            covered += new
        return Usage(
            input_tokens=prompt.tokens - covered,
            cache_read_input_tokens=read,
            ephemeral_5m_input_tokens=written["5m"],
            ephemeral_1h_input_tokens=written["1h"],
        )

    def write(self, prompt: Prompt) -> None:
        for at, ttl in _long_enough_breakpoints(prompt).items():
            key = _key(prompt, at)
            with self._lock:
                if not self._renew(key):
                    self._entries[key] = _Entry(SECONDS[ttl], self._clock())

    def _tokens_found(self, prompt: Prompt, mark: int) -> int:
        with self._lock:
            for at in range(mark, max(mark - LOOKBACK_BLOCKS, -1), -1):
                if self._renew(_key(prompt, at)):
                    return prompt.prefixes[at].tokens
        return 0

    def _renew(self, key: Hashable) -> bool:
        """Restart an entry's lifetime. False when there is no live entry."""
        entry, now = self._entries.get(key), self._clock()
        if entry is None or now - entry.last_used >= entry.lifetime:
            return False
        entry.last_used = now
        return True


def _long_enough_breakpoints(prompt: Prompt) -> dict[int, Ttl]:
    shortest = limits_of(prompt.conversation.model).shortest_cached_prefix
    marks = prompt.breakpoints.items()
    return {at: ttl for at, ttl in marks if prompt.prefixes[at].tokens >= shortest}


def _key(prompt: Prompt, at: int) -> Hashable:
    conversation, prefix = prompt.conversation, prompt.prefixes[at]
    # Changing these loses the cached messages, but not the tools or the system text.
    settings = (conversation.tool_choice, conversation.thinking, conversation.output_config.effort)
    return conversation.model, prefix.digest, settings if prefix.reaches_messages else None
