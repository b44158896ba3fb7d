"""Which of a project's files a module loads when it is loaded itself.

Imports of types, and those inside functions, are left out: they are how a cycle is broken.
"""

import posixpath
import sys
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ast_grep_py import SgNode

from bot.analysis.static.paths import SCRIPT_GRAMMARS
from bot.analysis.static.source import Source, lines_of, parameters_of

_SCRIPT_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs")
_PYTHON_BLOCKS = ("block", "if_statement", "elif_clause", "else_clause", "try_statement")


@dataclass(frozen=True)
class Import:
    module: str
    name: str  # in `from module import name`, which may be a module too
    lines: range = field(compare=False)


def imports_of(source: Source) -> list[Import]:
    if source.grammar == "python":
        return list(_python_imports(source.tree))
    return list(_script_imports(source.tree)) if source.grammar in SCRIPT_GRAMMARS else []


def loaded_by(source: Source, files: Container[str]) -> dict[str, int]:
    """Each of the project's files that it loads, with the line that does so."""
    candidates = _python_candidates if source.grammar == "python" else _script_candidates
    loaded: dict[str, int] = {}
    for each in imports_of(source):
        found = (path for path in candidates(each, source.path, files) if path in files)
        if (path := next(found, None)) and path != source.path:
            loaded.setdefault(path, each.lines.start)
    return loaded


def _python_imports(block: SgNode) -> Iterator[Import]:
    for node in block.named_children():
        kind = node.kind()
        if kind == "import_statement":
            yield from (Import(name, "", lines_of(node)) for name in _names(node))
        elif kind == "import_from_statement" and (module := node.field("module_name")):
            for name in _names(node) or [""]:
                yield Import(module.text(), name, lines_of(node))
        elif kind in _PYTHON_BLOCKS and not _never_runs_on_import(node):
            yield from _python_imports(node)


def _names(statement: SgNode) -> list[str]:
    return [(node.field("name") or node).text() for node in statement.field_children("name")]


def _never_runs_on_import(node: SgNode) -> bool:
    condition = node.field("condition")
    return bool(condition and any(w in condition.text() for w in ("TYPE_CHECKING", "__main__")))


def _python_candidates(each: Import, importer: str, files: Container[str]) -> Iterator[str]:
    folders = list(PurePosixPath(importer).parents)
    module = each.module.lstrip(".")
    if dots := len(each.module) - len(module):
        roots = folders[dots - 1 : dots]
    elif module.partition(".")[0] in sys.stdlib_module_names:
        roots = []
    else:
        outside_packages = (path for path in folders if str(path / "__init__.py") not in files)
        roots = [*outside_packages, PurePosixPath("src"), PurePosixPath()]
    for root in roots:
        package = root.joinpath(*module.split("."))
        for path in (package / each.name, package):
            yield from (str(path / "__init__.py"), f"{path}.py")


def _script_imports(program: SgNode) -> Iterator[Import]:
    for statement in program.named_children():
        if (module := statement.field("source")) and not _is_types_only(statement):
            yield Import(module.text()[1:-1], "", lines_of(statement))
    if "require(" in program.text():
        for call in program.find_all(pattern="require($MODULE)"):
            if call["MODULE"].kind() == "string" and not _is_deferred(call):
                yield Import(call["MODULE"].text()[1:-1], "", lines_of(call))


def _is_types_only(statement: SgNode) -> bool:
    _, _, clause = statement.text().partition(" ")
    names = filter(str.strip, clause.partition("}")[0].removeprefix("{").split(","))
    return clause.startswith("type ") or all(name.strip().startswith("type ") for name in names)


def _is_deferred(call: SgNode) -> bool:
    return any(map(parameters_of, call.ancestors()))


def _script_candidates(each: Import, importer: str, files: Container[str]) -> Iterator[str]:
    folders = list(PurePosixPath(importer).parents)
    if each.module.startswith("."):
        targets = [folders[0] / each.module]
    elif each.module.startswith(("@/", "~/")):  # by custom, the root of the sources
        targets = [folder / root / each.module[2:] for folder in folders for root in ("src", "")]
    else:
        targets = []
    for target in map(posixpath.normpath, targets):
        stem, suffix = posixpath.splitext(target)
        if suffix in _SCRIPT_SUFFIXES:
            yield target
        # TypeScript names a module by the file that it will be compiled to.
        for base in (stem if suffix in _SCRIPT_SUFFIXES else target, f"{target}/index"):
            yield from (posixpath.normpath(base + end) for end in _SCRIPT_SUFFIXES)
