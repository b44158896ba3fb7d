"""The models on offer and their limits, in tokens."""

from dataclasses import dataclass

from bot.simulator.model.errors import ApiError


@dataclass(frozen=True)
class Limits:
    context: int = 1_000_000
    output: int = 128_000
    shortest_cached_prefix: int = 512


MODELS = {
    "claude-opus-5-6": Limits(),
    "claude-sonnet-5-6": Limits(),
    "claude-fable-5-2": Limits(),
    "claude-haiku-5-5": Limits(),
    "claude-opus-5-5": Limits(),
    "claude-sonnet-5-5": Limits(),
    "claude-haiku-4-5": Limits(context=200_000, output=64_000, shortest_cached_prefix=4096),
}


def limits_of(model: str) -> Limits:
    if model not in MODELS:
        raise ApiError(404, "not_found_error", f"model: {model}")
    return MODELS[model]
