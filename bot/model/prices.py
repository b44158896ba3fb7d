"""The prices that ship with Gatecrew, and the operator's own."""

import tomllib
from pathlib import Path

from pydantic import ValidationError

from bot.core.budget import Prices
from bot.core.errors import GatecrewError
from bot.core.values import explain


def read_prices(own: Path | None = None) -> Prices:
    shipped = _read(Path(__file__).with_name("prices.toml"))
    return Prices(shipped.root | _read(own.expanduser()).root) if own else shipped


def _read(file: Path) -> Prices:
    try:
        return Prices.model_validate(tomllib.loads(file.read_text(encoding="utf-8-sig")))
    except (OSError, ValueError) as error:
        reason = explain(error) if isinstance(error, ValidationError) else error
        raise GatecrewError(
            f"The prices in {file} cannot be read ({reason}). "
            'Each needs a table such as ["model-1.5"], with the quotes. Check GATECREW_PRICES.'
        ) from None
