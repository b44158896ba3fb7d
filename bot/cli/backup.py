"""`gatecrew backup` and `gatecrew restore`."""

from contextlib import ExitStack
from pathlib import Path

import typer

from bot.cli.data_folder import database_address, own_folder, sqlite_file
from bot.cli.settings import Settings
from bot.core.text import printable
from bot.server import restoring
from bot.store.backup import restore_backup, write_backup


def back_up(settings: Settings, file: Path) -> None:
    write_backup(database_address(settings), file)
    typer.echo(
        printable(
            f"Saved the database as {file}. It leaves out the App's credentials and the "
            f"password: keep those from {settings.data_folder} or the environment too."
        )
    )


def restore_from(settings: Settings, file: Path) -> None:
    with ExitStack() as held:
        if sqlite_file(settings):  # on PostgreSQL, a database that has had a server is not empty
            own_folder(settings, held)
        restore_backup(database_address(settings), file, restoring.prepare)
    typer.echo(
        "Restored, with all work paused, since GitHub has moved on. "
        "Start the server, and resume on its pages."
    )
