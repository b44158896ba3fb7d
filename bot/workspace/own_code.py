"""Set-up must not install a copy of the project: the tests would run that, and not the change."""

import json
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from bot.workspace.sandbox import WORK


def installed_copies(tracked: Callable[[str], object], *environments: Path) -> list[str]:
    """What pip, or its like, installed from a local folder or from an archive built just now."""
    records = (
        json.loads(record.read_bytes())
        for environment in environments
        for record in environment.glob("**/site-packages/*.dist-info/direct_url.json")
    )
    return [
        place
        for record in records
        if record["url"].startswith("file:") and not record.get("dir_info", {}).get("editable")
        if (place := unquote(urlsplit(record["url"]).path))
        if not ("archive_info" in record and _is_committed(Path(place), tracked))
    ]


def _is_committed(archive: Path, tracked: Callable[[str], object]) -> bool:
    return archive.is_relative_to(WORK) and bool(tracked(str(archive.relative_to(WORK))))
