"""Prices and caps. A call's worst case is reserved before it is made, and settled after."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from bot.core.errors import GatecrewError
from bot.core.text import dollars
from bot.core.values import Speaker, Value


@dataclass(frozen=True)
class Price:
    """US dollars per million tokens."""

    input: float
    output: float
    cache_read: float
    long_prompt_factor: float = 1


CACHE_WRITE_FACTOR = 1.25
LONG_PROMPT_TOKENS = 100_000
# Where a model's cache price is not confirmed, reads are priced at the usual tenth of input.
PRICES = {
    "claude-fable-5-2": Price(8, 40, 0.80),
    "claude-opus-5-6": Price(4, 20, 0.20),
    "claude-sonnet-5-6": Price(2, 10, 0.20),
    "claude-haiku-5-5": Price(0.10, 0.50, 0.01, long_prompt_factor=5),
}


class Usage(Value):
    uncached_tokens: int = 0
    cache_write_tokens: int = 0
    cache_read_tokens: int = 0
    output_tokens: int = 0

    @property
    def input_tokens(self) -> int:
        return self.uncached_tokens + self.cache_write_tokens + self.cache_read_tokens

    def cost(self, model: str) -> float:
        price = PRICES[model]
        factor = price.long_prompt_factor if self.input_tokens > LONG_PROMPT_TOKENS else 1
        per_million = (
            (self.uncached_tokens + self.cache_write_tokens * CACHE_WRITE_FACTOR) * price.input
            + self.cache_read_tokens * price.cache_read
            + self.output_tokens * price.output
        )
        return factor * per_million / 1e6


def worst_case(model: str, input_tokens: int, max_tokens: int) -> float:
    """The whole prompt written to the cache, and the longest reply."""
    return Usage(cache_write_tokens=input_tokens, output_tokens=max_tokens).cost(model)


class Spend(Value):
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0.0

    @classmethod
    def of(cls, usage: Usage, model: str) -> "Spend":
        return cls(
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cost_usd=usage.cost(model),
        )

    @classmethod
    def total(cls, parts: Iterable["Spend"]) -> "Spend":
        spends = list(parts)
        return cls(**{key: sum(getattr(part, key) for part in spends) for key in cls.model_fields})


class Cap(Value):
    usd: float
    setting: str

    def check(self, committed: float, wanted: float) -> None:
        if committed + wanted > self.usd:
            raise GatecrewError(
                f"The spend cap of {dollars(self.usd)} does not allow the next model call: "
                f"{dollars(committed)} is spent or reserved, and the call could cost "
                f"{dollars(wanted)}. To go on, raise {self.setting}."
            )


class Account(Value):
    """Calls that share a name share a cap."""

    run: str
    name: str
    cap: Cap
    phase: str


class Room(Value):
    cap: Cap
    usd: float


class Ledger(Protocol):
    def room(self, account: Account) -> Room:
        """What is left under the tightest of the caps that the account is held to."""

    def reserve(self, account: Account, role: Speaker, usd: float) -> int:
        """Atomically set `usd` aside and return the entry's number, or raise GatecrewError."""

    def settle(self, entry: int, cost: Spend) -> None:
        """Replace a reservation with what the call really cost."""

    def spent(self, run: str) -> Spend: ...

    def by_phase(self, run: str) -> dict[str, float]:
        """Dollars, in the order in which the phases began."""
