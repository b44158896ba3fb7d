"""One reader for each format of lock file. A reader raises on what it cannot follow."""

import json
import re
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import yaml

from bot.analysis.reading.locks import PATCHED, Lock, Package, facts, package
from bot.core.paths import LOCK_FORMATS
from bot.core.values import Json

Reader = Callable[[str], Lock]

_DEEPEST = 50
# Every scalar stays a string, and no tag is obeyed.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_NAMED = re.compile(r"(@?[^@]+)@(.*)", re.DOTALL)
_PNPM_KEY = re.compile(r"/?((?:@[^@/]+/)?[^@/]+)[@/]([^(]+)(.*)", re.DOTALL)
_YARN_PAIR = re.compile(r'("[^"\\]*"|[^\s"]+) ("[^"\\]*"|[^\s"]+)')
_GEM = re.compile(r"(\S+) \((\S+)\)(?: (.*))?")


def reader_of(path: str) -> Reader | None:
    return _READERS.get(LOCK_FORMATS.get(path.rpartition("/")[2], ""))


def _toml(text: str) -> Lock:
    """uv, Poetry, PDM and Cargo."""
    rest = tomllib.loads(text)
    packages = [package(record["name"], record) for record in rest.pop("package")]
    return Lock(tuple(packages), facts(rest))


def _pipfile(text: str) -> Lock:
    groups = json.loads(text)
    rest = facts({"_meta": groups.pop("_meta")})
    packages = (
        package(name, record | {"version": record.get("version", "").lstrip("=")}, group)
        for group, records in groups.items()
        for name, record in records.items()
    )
    return Lock(tuple(packages), rest)


def _composer(text: str) -> Lock:
    rest = json.loads(text)
    groups = {"packages": rest.pop("packages"), "packages-dev": rest.pop("packages-dev", [])}
    packages = (package(r["name"], r, group) for group, records in groups.items() for r in records)
    return Lock(tuple(packages), facts(rest))


def _npm(text: str) -> Lock:
    rest = json.loads(text)
    if "lockfileVersion" not in rest:
        raise ValueError("no lockfileVersion")
    records = rest.get("packages", {})
    packages = [
        package(place.rpartition("node_modules/")[2], records.pop(place), place)
        for place in list(records)
        if "node_modules/" in place
    ]
    return Lock((*packages, *_npm_nested(rest.pop("dependencies", {}), "")), facts(rest))


def _npm_nested(records: Json, parent: str) -> Iterator[Package]:
    """The older layout. Version 2 has both, and which is obeyed depends on the npm."""
    for name, record in records.items():
        place = f"{parent}dependencies/{name}"
        yield from _npm_nested(record.pop("dependencies", {}), f"{place}/")
        yield package(name, record, place)


def _yarn(text: str) -> Lock:
    is_berry = re.search("^__metadata:", text, re.MULTILINE)
    records = _yaml(text) if is_berry else _yarn_classic(text)
    rest = facts({"__metadata": records.pop("__metadata", {})})
    packages = []
    for key, record in records.items():
        wanted = defaultdict(list)
        for descriptor in key.split(", "):
            name, versions = _groups(_NAMED, descriptor)
            wanted[name].append(versions)
        place = PATCHED if "@patch:" in key else ""
        packages += [package(name, record | {"wanted as": wanted[name]}, place) for name in wanted]
    return Lock(tuple(packages), rest)


def _yarn_classic(text: str) -> Json:
    tables: list[Json] = [{}]
    for line in _lines(text):
        if line.startswith("#"):
            continue
        depth, odd = divmod(len(line) - len(line.lstrip(" ")), 2)
        table = tables[depth]
        value: Any = {}
        del tables[depth + 1 :]
        if line.endswith(":"):
            key = line.strip()[:-1].replace('"', "")
            tables.append(value)
        else:
            key, value = (word.strip('"') for word in _groups(_YARN_PAIR, line.strip()))
        if odd or key in table:
            raise ValueError("badly indented, or given twice")
        table[key] = value
    return tables[0]


def _pnpm(text: str) -> Lock:
    rest = _yaml(text)
    if "lockfileVersion" not in rest:
        raise ValueError("no lockfileVersion")
    snapshots = defaultdict(list)
    for key, record in rest.pop("snapshots", {}).items():
        name, version, peers = _groups(_PNPM_KEY, key)
        snapshots[name, version].append(record | ({"peers": peers} if peers else {}))
    packages = []
    for key, record in rest.pop("packages", {}).items():
        name, version, peers = _groups(_PNPM_KEY, key)
        if record.get("version", version) != version:
            record["declared version"] = record["version"]
        extra = {"version": version, "installed": snapshots.pop((name, version), [])}
        packages.append(package(name, record | extra, peers))
    rest["snapshots"] = {"@".join(key): records for key, records in snapshots.items()}
    return Lock(tuple(packages), facts(rest))


def _go_sum(text: str) -> Lock:
    records: dict[tuple[str, str], Json] = defaultdict(lambda: defaultdict(list))
    for name, subject, checksum in map(str.split, _lines(text)):
        if not re.fullmatch(r"h\d+:\S+", checksum):
            raise ValueError("not a checksum")
        version, _, file = subject.partition("/")
        records[name, version][f"{file or 'module'}.checksum"].append(checksum)
    packages = (package(name, r | {"version": version}) for (name, version), r in records.items())
    return Lock(tuple(packages))


def _gemfile(text: str) -> Lock:
    sections = [_lines(section) for section in re.split(r"\n(?=\S)", text.strip())]
    if not all(re.fullmatch("[A-Z ]+", title) for title, *_ in sections):
        raise ValueError("not a section")
    records: list[Json] = []
    rest: Json = defaultdict(list)
    for title, *lines in sections:
        if "  specs:" in lines:
            at = lines.index("  specs:")
            records += _gems(title, lines[:at], lines[at + 1 :])
            lines = lines[:at] if title == "GEM" or not lines[at + 1 :] else []
        rest[title] += [line.strip() for line in lines]
    by_gem = {(record["name"], record["version"]): record for record in records}
    for line in rest.pop("CHECKSUMS", []):
        name, version, checksum = _groups(_GEM, line)
        if record := by_gem.get((name, version)):
            record.setdefault("checksum", []).extend([checksum] if checksum else [])
        else:
            rest["CHECKSUMS"].append(line)
    return Lock(tuple(package(record["name"], record) for record in records), facts(rest))


def _gems(title: str, settings: list[str], specs: list[str]) -> list[Json]:
    source = defaultdict(list)
    for key, value in (line.strip().split(": ", 1) for line in settings):
        source[key if title == "GEM" else f"{title.lower()}.{key}"].append(value)
    records: list[Json] = []
    for line in specs:
        if re.match(r" {6}\S", line):
            records[-1]["dependencies"].append(line.strip())
        else:
            name, version = _groups(re.compile(r" {4}(\S+) \((\S+)\)"), line)
            records.append({"name": name, "version": version, "source": source, "dependencies": []})
    return records


def _yaml(text: str) -> Any:
    """Aliases can make a small file endless, and depth can overflow the C parser's stack."""
    depth = 0
    try:
        for event in yaml.parse(text, _LOADER):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if isinstance(event, yaml.AliasEvent) or depth > _DEEPEST:
                raise ValueError("no package manager writes this")
        return yaml.load(text, _LOADER)
    except yaml.YAMLError as error:
        raise ValueError(error) from None


def _lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()]


def _groups(pattern: re.Pattern[str], text: str) -> tuple[str, ...]:
    if not (found := pattern.fullmatch(text)):
        raise ValueError(f"cannot read {text!r}")
    return found.groups("")


_READERS: dict[str, Reader] = {
    "toml": _toml,
    "npm": _npm,
    "pipenv": _pipfile,
    "composer": _composer,
    "yarn": _yarn,
    "pnpm": _pnpm,
    "go": _go_sum,
    "bundler": _gemfile,
}
