"""What any lock file holds. Every value is kept as a fact, so that no change goes unnoticed."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

Kind = Literal["checksum", "source", "script", "other"]

PATCHED = "patched"  # the place of a copy that Yarn patches, which has a checksum of its own

_CHECKSUMS = {"checksum", "hash", "hashes", "integrity", "shasum"}
_SOURCES = re.compile(
    r"(source|dist|resolution)(\..*)?|name|link|resolved|remote|index|git|hg|svn|bzr|path|url"
    r"|editable|ref|revision|branch|tag|subdirectory|(sdist|wheels|files)\.(url|file|path|filename)"
)
_SCRIPTS = re.compile(
    r"hasInstallScript|requiresBuild|hasBin|(bin|scripts|autoload\.files|extra\.class)(\..*)?"
    r"|dependenciesMeta\..*\.built"
)
_ABOUT = re.compile(
    r"(funding|homepage|support|authors|description|summary|deprecated|suggest|license)(\..*)?"
)
_ADDRESS = re.compile(r"://|\bgit@|(^|@)(file|link|portal|patch|exec|github|gitlab|bitbucket):")


class Fact(NamedTuple):
    field: str  # the keys that lead to it, joined by dots
    value: str
    item: str = ""  # in a list of records, the one that it is about

    @property
    def kind(self) -> Kind:
        is_address = bool(_ADDRESS.search(self.value)) and not _ABOUT.fullmatch(self.field)
        is_a_dependency = re.search(r"ependencies\.|require", self.field)
        if self.field.rpartition(".")[2] in _CHECKSUMS and not (is_address or is_a_dependency):
            return "checksum" if self.value else "other"
        if _SCRIPTS.fullmatch(self.field) or self[:2] == ("type", "composer-plugin"):
            return "script"
        return "source" if is_address or _SOURCES.fullmatch(self.field) else "other"


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    facts: frozenset[Fact]
    place: str = ""  # tells copies of one package apart

    @property
    def is_at_the_top(self) -> bool:
        homes = (f"node_modules/{self.name}", f"dependencies/{self.name}", "default", "packages")
        return not self.place or self.place in homes

    def of_kind(self, kind: Kind) -> set[Fact]:
        return {fact for fact in self.facts if fact.kind == kind}


@dataclass(frozen=True)
class Lock:
    packages: tuple[Package, ...] = ()
    rest: frozenset[Fact] = frozenset()


def package(name: str, record: dict[str, Any], place: str = "") -> Package:
    """A `name` in the record stays a fact only if it is another: an alias."""
    rest = {key: value for key, value in record.items() if (key, value) != ("name", name)}
    return Package(str(name), str(rest.pop("version", "")), facts(rest), place)


def facts(record: dict[str, Any]) -> frozenset[Fact]:
    return frozenset(_flattened(record, "", ""))


def _flattened(value: Any, field: str, item: str) -> Iterator[Fact]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(inner, f"{field}.{key}" if field else key, item)
    elif isinstance(value, list):
        for inner in value:
            yield from _flattened(inner, field, _label(inner) or item)
    else:
        yield Fact(field, value if isinstance(value, str) else json.dumps(value, default=str), item)


def _label(record: Any) -> str:
    keys = ("name", "file", "url", "path") if isinstance(record, dict) else ()
    return next((str(record[key]).rpartition("/")[2] for key in keys if key in record), "")
