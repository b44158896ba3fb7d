"""Set-up must not install a copy of the project: the tests would run that, and not the change."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel

from bot.workspace.sandbox import WORK

MAX_RECORD_BYTES = 100_000


class _Origin(BaseModel):
    url: str
    dir_info: dict[str, object] = {}
    archive_info: object = None


def installed_copies(tracked: Callable[[str], object], *environments: Path) -> list[str]:
    """What pip, or its like, installed from a local folder or from an archive built just now."""
    origins = (
        origin
        for environment in environments
        for record in environment.glob("**/site-packages/*.dist-info/direct_url.json")
        if (origin := _read(record, environment))
    )
    return [
        place
        for origin in origins
        if origin.url.startswith("file:") and not origin.dir_info.get("editable")
        if (place := unquote(urlsplit(origin.url).path))
        if origin.archive_info is None or not _is_committed(Path(place), tracked)
    ]


def _read(record: Path, environment: Path) -> _Origin | None:
    # An install script could have made it a pipe, or a link to a file of the host's.
    with suppress(OSError, ValueError):
        is_inside = record.is_file() and record.resolve().is_relative_to(environment.resolve())
        if is_inside and record.stat().st_size <= MAX_RECORD_BYTES:
            return _Origin.model_validate_json(record.read_bytes())
    return None


def _is_committed(archive: Path, tracked: Callable[[str], object]) -> bool:
    return archive.is_relative_to(WORK) and bool(tracked(str(archive.relative_to(WORK))))
