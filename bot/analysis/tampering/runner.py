"""The settings that decide which tests run, and what is reported of them."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from posixpath import basename
from typing import Any

from bot.analysis.dependencies.manifests import parse_ini
from bot.analysis.tampering.languages import GO, JAVASCRIPT, PYTHON
from bot.analysis.tampering.losses import Loss
from bot.analysis.tampering.outline import Statement
from bot.core.values import Json

_WHOLE_FILES = re.compile(
    r"""(^|/)(
        (jest|vitest|playwright|cypress|ava|karma|nyc)([.-][\w-]+)?\.(config|conf|workspace)\.[\w.]+
      | \.(mocharc|nycrc|c8rc|taprc)(\.\w+)? | mocha\.opts | jasmine\.json | \.rspec | \.simplecov
      | phpunit\.(dist\.)?xml(\.dist)? | junit-platform\.properties | testng\.xml
      | (nextest|\.?tarpaulin)\.toml | [^/]*\.runsettings
    )$""",
    re.VERBOSE,
)
_WHOLE = ""  # the name of a setting that is all of its file
_PYTHON_SETTING = re.compile(r"(tool[.:])?(pytest|coverage)\b|testenv\.commands$")
_CARGO_SETTING = re.compile(
    r"profile\.test\.|package\.autotests|workspace\.default-members|test\..*required-features"
    r"|(lib|bin|test)\.(.*\.)?(test|doctest|harness)$"
)
_NODE_SETTING = re.compile(r"(jest|mocha|ava|vitest|tap|nyc|c8)\b|scripts\.(pre|post)?(test|cov)")
_NODE_RUNNER = re.compile(r"\b(jest|mocha|vitest|ava|node --test)\b")
_HARMLESS = re.compile(r"\.(markers|minversion|log_\w+|console_output_style)$")
_HOOK = re.compile(
    r"(async )?def (pytest_(\w*collect|runtest|report_t|pyfunc|session|generate|cmdline|make)\w*)"
    r"|(collect_ignore\w*|pytest_plugins)\b"
)


def reader_of(path: str) -> Callable[[str], Json] | None:
    name = basename(path)
    if _WHOLE_FILES.search(path):
        return _whole
    if re.fullmatch(r"vite\.config\.\w+", name):
        return _vite
    return _test_main if name.endswith("_test.go") else _READERS.get(name)


def runner_changes(path: str, old: str, new: str) -> Iterator[Loss]:
    if not (read := reader_of(path)):
        return
    try:
        before, after = (read(text) if text.strip() else {} for text in (old, new))
    except (ValueError, TypeError, AttributeError, RecursionError):
        before, after = {_WHOLE: old}, {_WHOLE: new}
    names = (name for name in sorted({*before, *after}) if not _HARMLESS.search(name))
    changed = [name for name in names if before.get(name) != after.get(name)]
    line = _line_of(changed[0], new) if changed else 1
    for name in changed:
        fate = "removed" if name not in after else "changed" if name in before else "added"
        yield Loss("runner", path, name or basename(path), f"was {fate}", after.get(name), line)


def _line_of(name: str, text: str) -> int:
    position = 0
    for part in name.split("."):
        position = max(position, text.find(part, position))
    return text.count("\n", 0, position) + 1


def _flat(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flat(inner, f"{name}.{key}" if name else key)
    elif isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        for index, table in enumerate(value):
            yield from _flat(table, f"{name}.{table.get('name', index)}")
    else:
        yield name, value.split() if isinstance(value, str) else value


def _settings(parse: Callable[[str], Any], wanted: re.Pattern[str]) -> Callable[[str], Json]:
    return lambda text: {name: value for name, value in _flat(parse(text)) if wanted.match(name)}


def _package_json(text: str) -> Json:
    return {
        name: value
        for name, value in _flat(json.loads(text))
        if _NODE_SETTING.match(name)
        or (name.startswith("scripts.") and _NODE_RUNNER.search(str(value)))
    }


def _whole(text: str) -> Json:
    lines = (re.sub(r"""[\s,;'"]""", "", line) for line in text.splitlines())
    return {_WHOLE: "".join(line for line in lines if not re.match(r"#|//|/\*|\*(?!\*|\.)", line))}


def _vite(text: str) -> Json:
    statements = list(JAVASCRIPT.outline(text).walk())
    shape, code = " ".join(s.shape for s in statements), " ".join(s.text for s in statements)
    if not (start := re.search(r"\btest: *\{", shape)):
        return {}
    depth, end = 0, start.start()
    for end in range(start.end() - 1, len(shape)):
        depth += (shape[end] == "{") - (shape[end] == "}")
        if not depth:
            break
    return {"test": Statement(1, 0, code[start.end() : end]).gist}


def _conftest(text: str) -> Json:
    hooks: Json = {}
    for statement in PYTHON.outline(text).walk():
        if name := _hook_name(statement):
            hooks.setdefault(name, []).extend(each.gist for each in statement.walk())
    return hooks


def _hook_name(statement: Statement) -> str | None:
    if hook := _HOOK.match(statement.shape):
        return hook[2] or hook[4]
    if re.match(r"config\.option\.\w+ =", statement.shape):
        return "config.option"
    if any("autouse" in annotation.shape for annotation in statement.annotations):
        skips = any(re.search(r"\b(skip|xfail)\(", each.shape) for each in statement.walk())
        return statement.shape.partition("(")[0].split()[-1] if skips else None
    return None


def _test_main(text: str) -> Json:
    """Only how it runs the tests and exits: its set-up is a fixture like any other."""
    if "func TestMain(" not in text:
        return {}
    mains = (each for each in GO.outline(text).body if each.shape.startswith("func TestMain("))
    steps = (step for main in mains for step in main.walk())
    return {"TestMain": [s.gist for s in steps if re.search(r"\.Run\(|Exit\(|^return", s.shape)]}


PYTEST_FILES = {
    name: _settings(tomllib.loads if name.endswith(".toml") else parse_ini, _PYTHON_SETTING)
    for name in (
        *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"),
        *("pyproject.toml", "setup.cfg", "tox.ini"),
    )
}
_READERS: dict[str, Callable[[str], Json]] = {
    **PYTEST_FILES,
    ".coveragerc": _settings(parse_ini, re.compile("")),
    "conftest.py": _conftest,
    "package.json": _package_json,
    "Cargo.toml": _settings(tomllib.loads, _CARGO_SETTING),
}
