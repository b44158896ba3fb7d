"""One reader for each manifest that is understood. A reader raises on what it cannot follow."""

import ast
import configparser
import json
import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from bot.core.values import Json


class Need(NamedTuple):
    """A package that is asked for or, with `setting`, a rule on how one (or all) is found."""

    package: str
    wanted: str
    setting: str = ""


Reader = Callable[[str], Iterator[Need]]

_REQUIREMENT = re.compile(
    r"(?P<name>\w[\w.-]*+)\s*+(\[(?P<extras>[^\]]*)\])?\s*+"
    r"(?P<wanted>@.*|[(<>=!~][^;]*)?(?P<marker>;.*)?",
    re.DOTALL,
)
_PIP_OPTION = re.compile(r"(--[\w-]+|-\w)[\s=]*(.*)")
_PIP_SOURCES = {"-i", "--index-url", "--extra-index-url", "-f", "--find-links", "--no-index"}
_TOOL_PACKAGES = re.compile(r"(^|-)(dependencies|deps|requires)(-extra)?$")
_TOOL_SOURCES = re.compile(r"source|index|(extra-)?index-(url|strategy)|find-links|no-index")
_NO_BEARING = {"optional", "features", "default-features", "default_features"}
_ABOUT_THE_PROJECT = re.compile(
    r"name|version|(long_)?description\w*|(author|maintainer)\w*|\w*urls?|license\w*|keywords"
    r"|classifiers|platforms|\w*package\w*|py_modules|scripts|entry_points|python_requires|encoding"
)


def reader_of(path: str) -> Reader | None:
    *folders, name = path.split("/")
    words = [name, *folders[-1:]]
    is_list = any(re.search("requirements|constraints", word, re.IGNORECASE) for word in words)
    return _requirements if is_list and name.endswith((".txt", ".in")) else _READERS.get(name)


def packages_in(name: str, text: str) -> set[str]:
    """Those that a manifest names, or that a setup.py may."""
    read = reader_of(name)
    return {need.package for need in (read(text) if read else map(_pep, setup_strings(text)))}


def _requirements(text: str) -> Iterator[Need]:
    lines = (re.split(r"(?:^|\s)#", line)[0] for line in text.splitlines())
    for line in "\n".join(lines).replace("\\\n", "").splitlines():
        if line := re.sub(r"--hash[= ]\S+", "", line).strip():
            yield (
                _pip_option(*option.groups()) if (option := _PIP_OPTION.match(line)) else _pep(line)
            )


def _pip_option(flag: str, value: str) -> Need:
    if flag in _PIP_SOURCES:
        return Need("", f"{'--index-url' if flag == '-i' else flag} {value}".strip(), "source")
    return _pep(value) if flag in ("-e", "--editable") else Need("", value or "on", flag)


def _pep(requirement: str, setting: str = "") -> Need:
    """One spelling for all those that PEP 508 allows. A bare URL or path is its own name."""
    if not (parts := _REQUIREMENT.fullmatch(requirement.strip())):
        return Need(requirement.strip(), "", setting)
    extras = f"[{_sorted(parts['extras'])}]" if parts["extras"] else ""
    wanted = parts["wanted"] or ""
    wanted = f"@ {wanted[1:].strip()}" if wanted.startswith("@") else _sorted(wanted.strip("() "))
    marker = "".join((parts["marker"] or "").split()).replace('"', "'")
    return Need(canonical(parts["name"]), extras + wanted + marker, setting)


def _sorted(items: str) -> str:
    return ",".join(sorted(filter(None, "".join(items.split()).split(","))))


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _pyproject(text: str) -> Iterator[Need]:
    document = tomllib.loads(text)
    project, tools = document.get("project", {}), dict(document.get("tool", {}))
    yield from _lists(project.get("dependencies", []))
    yield from _lists(project.get("optional-dependencies", {}))
    yield from _lists(document.get("dependency-groups", {}))
    yield from _lists(document.get("build-system", {}).get("requires", []))
    poetry = tools.get("poetry", {})
    for table in (poetry.get("dependencies", {}), *poetry_groups(document).values()):
        yield from (need for need in _table(table, canonical) if need.package != "python")
    yield from _table(poetry.get("requires-plugins", {}), canonical)
    yield from _sources(poetry.get("source", []))
    yield from _table(tools.get("uv", {}).get("sources", {}), canonical, "source")
    overrides = tools.get("pdm", {}).get("resolution", {}).get("overrides", {})
    yield from _table(overrides, canonical, "override")
    for name in ("uv", "pdm", "hatch", "rye", "tox", "setuptools"):
        yield from _tool(tools.get(name, {}))


def poetry_groups(pyproject: Json) -> Json:
    poetry = pyproject.get("tool", {}).get("poetry", {})
    groups = {name: each.get("dependencies", {}) for name, each in poetry.get("group", {}).items()}
    if old_style := poetry.get("dev-dependencies"):
        groups["dev"] = old_style | groups.get("dev", {})
    return groups


def _tool(table: Json) -> Iterator[Need]:
    """Installers and task runners name their keys alike, at whatever depth they keep them."""
    for key, value in table.items():
        if _TOOL_PACKAGES.search(key):
            yield from _lists(value, "override" if re.search("override|constraint", key) else "")
        elif _TOOL_SOURCES.fullmatch(key) and value not in ("vcs", "scm", "file", "regex", "code"):
            yield from _sources(value)  # those few say where the project's own version is kept
        elif isinstance(value, dict):
            yield from _tool(value)


def _lists(value: Any, setting: str = "") -> Iterator[Need]:
    """The requirements in a list, or in a table of lists."""
    if isinstance(value, str):
        yield _pep(value, setting)
    elif isinstance(value, dict):
        yield from _lists([value[key] for key in value if key != "include-group"], setting)
    else:
        for item in value:
            yield from _lists(item, setting)


def _table(table: Json, spelt: Callable[[str], str] = str, setting: str = "") -> Iterator[Need]:
    for name, wanted in table.items():
        for choice in wanted if isinstance(wanted, list) else [wanted]:
            yield Need(spelt(name), _described(choice), setting)


def _sources(value: Any) -> Iterator[Need]:
    return _table({"": value}, setting="source")


def _described(wanted: Any) -> str:
    if isinstance(wanted, list):
        return f"[{', '.join(sorted(map(_described, wanted)))}]"
    if not isinstance(wanted, dict):
        return str(wanted).strip()
    return ", ".join(
        _described(value) if key == "version" else f"{key} {_described(value)}"
        for key, value in sorted(wanted.items())
        if key not in _NO_BEARING
    )


def _pipfile(text: str) -> Iterator[Need]:
    for name, section in tomllib.loads(text).items():
        if name == "source":
            yield from _sources(section)
        elif name not in ("requires", "scripts", "pipenv"):  # any other is a group of packages
            yield from _table(section, canonical)


def parse_ini(text: str) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError(error) from None
    return {name: dict(parser[name]) for name in parser.sections()}


def _setup_cfg(text: str) -> Iterator[Need]:
    sections = parse_ini(text)
    options = sections.get("options", {})
    lists = [options[key] for key in options if re.search(r"(?<!python).require|dependency", key)]
    yield from _requirements(
        "\n".join([*lists, *sections.get("options.extras_require", {}).values()])
    )
    yield from _sources([{key: value} for key, value in sections.get("easy_install", {}).items()])


def setup_strings(script: str) -> Iterator[str]:
    """Each string in a setup.py that could reach an installer, since lists are built in any way."""
    nodes: list[ast.AST] = [ast.parse(script)]
    while nodes:
        match node := nodes.pop():
            case ast.keyword(arg=str(name)) if _ABOUT_THE_PROJECT.fullmatch(name):
                pass
            case ast.Expr(value=ast.Constant()):
                pass
            case ast.Constant(value=str(text)):
                yield from (line for line in text.splitlines() if _could_be_installed(line.strip()))
            case _:
                nodes += ast.iter_child_nodes(node)


def _could_be_installed(text: str) -> bool:
    is_version = re.fullmatch(r"[\d.]+(\w{1,4}\d)?", text)
    return not is_version and bool(_REQUIREMENT.fullmatch(text) or re.search("://|[<>=]=", text))


def _package_json(text: str) -> Iterator[Need]:
    package = json.loads(text)
    for kind in ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies"):
        yield from _table(package.get(kind) or {})
    rules = ("overrides", "resolutions", "patchedDependencies", "packageExtensions", "catalog")
    for holder in (package, package.get("pnpm"), package.get("workspaces")):
        for rule in (*rules, "catalogs", "configDependencies") if isinstance(holder, dict) else ():
            yield from _table(holder.get(rule) or {}, setting="override")
    if manager := package.get("packageManager"):
        yield Need("", str(manager), "package manager")


def _go_mod(text: str) -> Iterator[Need]:
    block: list[str] = []
    for line in text.splitlines():
        words = re.findall(r'=>|[()]|(?:[^\s()"`=]|=(?!>))+', line.partition("//")[0])
        match [*block, *words]:
            case [verb, "("]:
                block = [verb]
            case [_, ")"] | [_, "(", ")"]:
                block = []
            case ["require", module, version]:
                yield Need(module, version)
            case ["replace", module, *rest]:
                yield Need(module, " ".join(rest).removeprefix("=> "), "source")
            case ["exclude", module, version]:
                yield Need(module, version, "exclusion")
            case ["toolchain" | "tool" as verb, name]:
                yield Need("", name, verb)
            case [verb, *_] if words and verb not in (
                "module",
                "go",
                "godebug",
                "retract",
                "ignore",
            ):
                raise ValueError(line)


def _cargo(text: str) -> Iterator[Need]:
    document = tomllib.loads(text)
    for holder in (document, document.get("workspace", {}), *document.get("target", {}).values()):
        for key, table in holder.items():
            if key.endswith("dependencies"):
                yield from _table(table)
    for table in (document.get("replace", {}), *document.get("patch", {}).values()):
        yield from _table(table, setting="source")


_READERS: dict[str, Reader] = {
    "pyproject.toml": _pyproject,
    "Pipfile": _pipfile,
    "setup.cfg": _setup_cfg,
    "package.json": _package_json,
    "go.mod": _go_mod,
    "Cargo.toml": _cargo,
}
