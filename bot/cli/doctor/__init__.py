"""`gatecrew doctor`. These modules gather the facts, and `core/checkup` judges them."""

import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

from rich.text import Text

from bot.cli.doctor.app import app_checks
from bot.cli.doctor.host import host_checks
from bot.cli.doctor.model import model_checks
from bot.cli.doctor.project import project_checks
from bot.cli.settings import Settings
from bot.cli.terminal import Terminal
from bot.core.checkup import Check, has_failure, summary
from bot.core.text import printable

_STYLES = {"ok": "green", "warning": "yellow", "failed": "bold red", "skipped": "dim"}
_STATUS_WIDTH, _NAME_WIDTH = 9, 14
_MARGIN = 2 + _STATUS_WIDTH + _NAME_WIDTH


def examine(settings: Settings, repo: Path | None) -> int:
    terminal, checks = Terminal(highlight=False, soft_wrap=True), []
    for title, section in _sections(settings, repo):
        terminal.print(Text(title, "bold"))
        for check in section:
            terminal.print(_row(check, terminal.width))
            checks.append(check)
        terminal.print()
    terminal.print(Text(summary(checks)))
    return int(has_failure(checks))


def _sections(settings: Settings, repo: Path | None) -> Iterator[tuple[str, Iterable[Check]]]:
    yield "GitHub", app_checks(settings)
    yield "Model", model_checks(settings)
    yield "This host", host_checks(settings)
    yield "Repository", project_checks(settings, repo)


def _row(check: Check, width: int) -> Text:
    """Addresses, commands and logs stay whole, so that they can be copied."""
    prose, *verbatim = printable(check.text).splitlines()
    wrapped = textwrap.wrap(
        prose, max(width - _MARGIN, 40), break_long_words=False, break_on_hyphens=False
    )
    lines = [*wrapped, *(line for line in verbatim if line and not line.startswith("```"))]
    return Text.assemble(
        (f"  {check.status:<{_STATUS_WIDTH}}", _STYLES[check.status]),
        f"{check.name:<{_NAME_WIDTH}}",
        f"\n{' ' * _MARGIN}".join(lines),
    )
