"""Prices and caps. A call's worst case is reserved before it is made, and settled after."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Protocol

from pydantic import AfterValidator, Field, RootModel

from bot.core.errors import CapError, GatecrewError
from bot.core.text import dollars
from bot.core.values import Speaker, Value

CACHE_WRITE_FACTOR = 1.25
LONG_PROMPT_TOKENS = 100_000

Amount = Annotated[float, Field(gt=0, allow_inf_nan=False, strict=True)]


def _per_million(usd: float) -> float:
    if usd < 0.001:
        raise ValueError("must be in dollars per million tokens, and at least 0.001")
    return usd


Rate = Annotated[Amount, AfterValidator(_per_million)]


class Price(Value):
    """US dollars per million tokens."""

    input: Rate
    output: Rate
    cache_read: Rate
    long_prompt_factor: Annotated[Amount, Field(ge=1)] = 1


class Prices(RootModel[dict[str, Price]]):
    def of(self, model: str, named_by: str = "") -> Price:
        if model not in self.root:
            where = f", which {named_by} names" if named_by else ""
            raise GatecrewError(
                f"No price is known for the model {model!r}{where}. Use one of "
                f"{', '.join(self.root)}, or give its price in the file at GATECREW_PRICES."
            )
        return self.root[model]


class Usage(Value):
    uncached_tokens: int = 0
    cache_write_tokens: int = 0
    cache_read_tokens: int = 0
    output_tokens: int = 0

    @property
    def input_tokens(self) -> int:
        return self.uncached_tokens + self.cache_write_tokens + self.cache_read_tokens

    def cost(self, price: Price) -> float:
        factor = price.long_prompt_factor if self.input_tokens > LONG_PROMPT_TOKENS else 1
        per_million = (
            (self.uncached_tokens + self.cache_write_tokens * CACHE_WRITE_FACTOR) * price.input
            + self.cache_read_tokens * price.cache_read
            + self.output_tokens * price.output
        )
        return factor * per_million / 1e6


def worst_case(price: Price, input_tokens: int, max_tokens: int) -> float:
    """The whole prompt at its dearest, which as a rule is a cache write, and the longest reply."""
    written = Usage(cache_write_tokens=input_tokens, output_tokens=max_tokens)
    read = Usage(cache_read_tokens=input_tokens, output_tokens=max_tokens)
    return max(written.cost(price), read.cost(price))


class Spend(Value):
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0.0

    @classmethod
    def of(cls, usage: Usage, price: Price) -> "Spend":
        return cls(
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cost_usd=usage.cost(price),
        )

    @classmethod
    def total(cls, parts: Iterable["Spend"]) -> "Spend":
        spends = list(parts)
        return cls(**{key: sum(getattr(part, key) for part in spends) for key in cls.model_fields})


class Cap(Value):
    usd: float
    setting: str

    def lowered(self, other: "Cap | None") -> "Cap":
        return other if other and other.usd < self.usd else self


class Account(Value):
    """Calls that share a name share a cap."""

    run: str
    name: str
    cap: Cap
    phase: str
    daily_cap: Cap | None = None  # the repository's own


@dataclass(frozen=True)
class Tally:
    """What is booked under one cap."""

    cap: Cap
    spent: float
    reserved: float  # by calls that are under way, most of which will come back
    is_daily: bool = False

    @property
    def left(self) -> float:
        return max(self.cap.usd - self.spent, 0)

    @property
    def remedy(self) -> str:
        return f"raise {self.cap.setting}" + ", or wait until midnight UTC" * self.is_daily


def fits(usd: float, tallies: Sequence[Tally]) -> bool:
    """False if it may fit once other calls have ended. If it cannot, that is a CapError."""
    if usd > (tally := tightest(tallies)).left:
        raise CapError(
            f"The spend cap of {dollars(tally.cap.usd)} does not allow the next model call: "
            f"{dollars(tally.spent)} is spent, and the call could cost {dollars(usd)}. "
            f"To go on, {tally.remedy}."
        )
    return all(usd + each.reserved <= each.left for each in tallies)


def tightest(tallies: Sequence[Tally]) -> Tally:
    return min(tallies, key=lambda tally: tally.left)


class Ledger(Protocol):
    def tallies(self, account: Account) -> list[Tally]:
        """One for each cap that the account is held to."""

    def reserve(self, account: Account, role: Speaker, usd: float) -> int | None:
        """If `usd` `fits`, atomically set it aside and return the entry's number."""

    def settle(self, entry: int, cost: Spend) -> None:
        """Replace a reservation with what the call really cost."""

    def spent(self, run: str) -> Spend: ...

    def by_phase(self, run: str) -> dict[str, float]:
        """Dollars, in the order in which the phases began."""
