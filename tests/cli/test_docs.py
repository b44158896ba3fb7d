"""The reference in the docs is held to the code."""

import re
from pathlib import Path

from bot.cli.settings import Settings
from bot.core.config import parse_config
from bot.model.prices import read_prices

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "configuration.md").read_text(encoding="utf-8")


def test_every_variable_is_documented():
    documented = set(re.findall(r"`((?:GATECREW|ANTHROPIC)_\w+)`", PAGE))

    assert documented == {field.alias for field in Settings.model_fields.values()}


def test_the_example_config_loads():
    example = re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1]

    assert parse_config(example.encode()).models["critic"] == "claude-sonnet-5-6"


def test_the_prices_are_those_that_are_charged():
    page = (DOCS / "spend.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(claude-\S+)` \| (\S+) \| (\S+) \| (\S+) \|$", page, re.MULTILINE)

    assert {model: tuple(map(float, prices)) for model, *prices in rows} == {
        model: (price.input, price.output, price.cache_read)
        for model, price in read_prices().root.items()
    }


def test_gatecrews_own_config_loads():
    config = parse_config((Path(__file__).parents[2] / ".github/gatecrew.toml").read_bytes())

    assert "GATECREW_JUNIT" in config.commands.test
