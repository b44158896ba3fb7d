"""Finding and reading the documents that agents are pointed to."""

import re
from collections.abc import Mapping

from bot.core.config import FlowConfig
from bot.core.globs import matching
from bot.core.papers import Papers, read_papers
from bot.core.paths import is_design_system
from bot.core.subjects import FEATURES, PROJECT_NOTES
from bot.workspace.repository import Repository

MAX_OF_A_KIND = 30
_INSTRUCTIONS = (
    "AGENTS.md",
    "CLAUDE.md",
    "CONTRIBUTING*",
    "/README*",
    "/.cursorrules",
    "/.cursor/rules/",
    "/.github/copilot-instructions.md",
    "!**/node_modules/**",
    "!**/vendor/**",
)


def papers_at(repository: Repository, revision: str, documents: Mapping[str, str]) -> Papers:
    files = {name: repository.read(revision, path) for name, path in documents.items()}
    return read_papers(revision, files)


def guides(repository: Repository, trusted: str) -> tuple[str, ...]:
    """The project's notes, its instruction files and its latest specs."""
    paths = _paths(repository, trusted)
    notes = matching([f"/{PROJECT_NOTES}"], paths)
    instructions = sorted(matching(_INSTRUCTIONS, paths), key=lambda path: path.count("/"))
    specs = sorted(matching([f"/{FEATURES}*/spec.md"], paths), key=_issue_number, reverse=True)
    return tuple(path for kind in (notes, instructions, specs) for path in kind[:MAX_OF_A_KIND])


def design_system(repository: Repository, trusted: str, config: FlowConfig) -> tuple[str, ...]:
    paths = _paths(repository, trusted)
    found = matching(config.design_system, paths) or list(filter(is_design_system, paths))
    return tuple(found[:MAX_OF_A_KIND])


def _paths(repository: Repository, trusted: str) -> list[str]:
    return [entry.path for entry in repository.entries(trusted, recursive=True)]


def _issue_number(spec: str) -> int:
    number = re.match(r"\d+", spec.removeprefix(FEATURES))
    return int(number[0]) if number else 0
