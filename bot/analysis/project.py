"""A project's config and commands, always read from a trusted commit."""

from bot.analysis.inference import Plan, plan
from bot.analysis.qa.files import Tree
from bot.core.commands import Commands
from bot.core.config import CONFIG_PATH, RepositoryConfig, asks_for_advisory, parse_config
from bot.core.errors import GatecrewError
from bot.workspace.repository import Repository


def read_config(repository: Repository, trusted: str) -> RepositoryConfig:
    return parse_config(repository.read(trusted, CONFIG_PATH) or b"")


def is_advisory(repository: Repository, trusted: str) -> bool:
    return asks_for_advisory(repository.read(trusted, CONFIG_PATH) or b"")


def read_plan(repository: Repository, trusted: str) -> Plan:
    """The configured commands, with any that are missing worked out from the project's files."""
    config = read_config(repository, trusted)
    try:
        return plan(Tree(repository, trusted), config.commands, config.folders)
    except (ValueError, TypeError, AttributeError, KeyError, SyntaxError) as error:
        raise GatecrewError(
            f"A manifest, such as pyproject.toml or package.json, cannot be read ({error}). "
            f"Correct it, or set `commands.setup` and `commands.test` in {CONFIG_PATH}."
        ) from None


def read_commands(repository: Repository, trusted: str) -> Commands:
    """One command for all folders. No test command, rather than one that misses some suite."""
    found = read_plan(repository, trusted)
    is_whole = not found.misses(Tree(repository, trusted))
    return Commands(setup=found.setup, test=found.test if is_whole else None)
