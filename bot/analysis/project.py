"""A project's config and commands, always read from a trusted commit."""

import json
import tomllib

from bot.analysis.inference import infer_commands
from bot.core.commands import Commands
from bot.core.config import CONFIG_PATH, RepositoryConfig, parse_config
from bot.core.errors import GatecrewError
from bot.workspace.repository import Repository


def read_config(repository: Repository, trusted: str) -> RepositoryConfig:
    return parse_config(repository.read(trusted, CONFIG_PATH) or b"")


def read_commands(repository: Repository, trusted: str) -> Commands:
    """The configured commands, with any that are missing worked out from the project's files."""
    configured = read_config(repository, trusted).commands
    if configured.setup is not None and configured.test is not None:
        return configured
    paths = {entry.path for entry in repository.entries(trusted, recursive=True)}
    try:
        pyproject = tomllib.loads(
            (repository.read(trusted, "pyproject.toml") or b"").decode("utf-8-sig")
        )
        package = json.loads(repository.read(trusted, "package.json") or b"{}")
    except ValueError as error:
        raise GatecrewError(
            f"pyproject.toml or package.json does not parse ({error}). "
            f"Correct it, or set both commands in {CONFIG_PATH}."
        ) from None
    return infer_commands(paths, pyproject, package).but(**configured.model_dump(exclude_none=True))
