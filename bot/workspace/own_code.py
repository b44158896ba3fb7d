"""Set-up must not install a copy of the project: the tests would run that, and not the change."""

import json
from pathlib import Path

from bot.workspace.sandbox import WORK


def installed_copies(*environments: Path) -> list[str]:
    """The project's folders that pip, or its like, installed without making them editable."""
    records = (
        json.loads(record.read_bytes())
        for environment in environments
        for record in environment.glob("lib/*/site-packages/*.dist-info/direct_url.json")
    )
    return [
        record["url"].removeprefix("file://")
        for record in records
        if record["url"].startswith(WORK.as_uri())
        if "dir_info" in record and not record["dir_info"].get("editable")
    ]
