"""Reading a SARIF 2.1 log, of which only what we use is modelled."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal
from urllib.parse import unquote

from pydantic import BaseModel, ConfigDict, Field, field_validator
from pydantic.alias_generators import to_camel

from bot.analysis.static.source import Source
from bot.analysis.static.suspects import Fault, Readings, Suspect
from bot.core.text import one_line
from bot.workspace.sandbox import WORK

NOWHERE = ""  # the path of a result that names no file
_SECURITY = re.compile(r"security|cwe|owasp", re.IGNORECASE)
_MAX_LINES = 50

Level = Literal["none", "note", "warning", "error"]


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, defer_build=True)


class Text(_Part):
    text: str = ""


class Artifact(_Part):
    uri: str = ""
    uri_base_id: str = ""
    index: int = -1


class Listed(_Part):
    location: Artifact | None = None


class Region(_Part):
    start_line: int = 0
    end_line: int = 0


class Place(_Part):
    artifact_location: Artifact
    region: Region | None = None


class Location(_Part):
    physical_location: Place | None = None


class Suppression(_Part):
    status: str = "accepted"


class Outcome(_Part):
    message: Text
    rule_id: str = ""
    rule_index: int = -1
    kind: str = "fail"
    level: Level | None = None
    locations: list[Location] | None = None
    suppressions: list[Suppression] | None = None


class Defaults(_Part):
    level: Level = "warning"


class Rule(_Part):
    id: str
    default_configuration: Defaults | None = None
    properties: dict[str, Any] | None = None


class Driver(_Part):
    name: str
    rules: list[Rule] | None = None


class Tool(_Part):
    driver: Driver


class Invocation(_Part):
    execution_successful: bool = True


class Run(_Part):
    tool: Tool
    results: list[Outcome]  # a tool that found nothing says [], and one that failed leaves it out
    invocations: list[Invocation] = Field(default_factory=list)
    artifacts: list[Listed] = Field(default_factory=list)
    original_uri_base_ids: dict[str, Artifact] = Field(default_factory=dict)

    @field_validator("invocations")
    @classmethod
    def _succeeded(cls, invocations: list[Invocation]) -> list[Invocation]:
        if not all(invocation.execution_successful for invocation in invocations):
            raise ValueError("the tool says that it failed")
        return invocations


class Log(_Part):
    runs: Annotated[list[Run], Field(min_length=1)]

    def readings(self, sources: Mapping[str, Source]) -> Readings:
        """The results in those files, by path. All others are about what did not change."""
        readings: Readings = {source: [] for source in sources.values()}
        for run in self.runs:
            for suspect in _leads(run, sources):
                readings[suspect.source].append(suspect)
        return readings


def _leads(run: Run, sources: Mapping[str, Source]) -> Iterator[Suspect]:
    rules = run.tool.driver.rules or []
    by_name: dict[str | int, Rule] = {rule.id: rule for rule in rules}
    by_name.update(enumerate(rules))
    for result in run.results:
        place = result.locations[0].physical_location if result.locations else None
        source = sources.get(_path(run, place.artifact_location) if place else NOWHERE)
        if source and result.kind == "fail":
            rule = by_name.get(result.rule_id) or by_name.get(result.rule_index)
            yield _lead(run.tool.driver.name, rule, result, source, _lines(place))


def _lead(tool: str, rule: Rule | None, result: Outcome, source: Source, lines: range) -> Suspect:
    name = _shown(result.rule_id or (rule.id if rule else tool), 200)
    defaults = rule.default_configuration if rule else None
    level = result.level or (defaults.level if defaults else "warning")
    is_security = _SECURITY.search(f"{name} {rule.properties if rule else ''}")
    fault = Fault(
        "security" if is_security else "maintainability",
        _shown(result.message.text, 120) or name,
        f"{_shown(tool, 60)} reports: {_shown(result.message.text, 1000).rstrip('.')}.",
        "Change the code so that the tool no longer reports it.",
    )
    return Suspect(
        name,
        fault,
        source,
        lines,
        # Numbers in a message are mostly lines and counts, which drift from commit to commit.
        subject=re.sub(r"\d+", "", result.message.text),
        code=_first_line(source, lines),
        blocks=level == "error",
        suppressed=any(each.status == "accepted" for each in result.suppressions or ()),
    )


def _path(run: Run, artifact: Artifact) -> str:
    if not artifact.uri and 0 <= artifact.index < len(run.artifacts):
        artifact = run.artifacts[artifact.index].location or artifact
    base = run.original_uri_base_ids.get(artifact.uri_base_id)
    parts = (re.sub("^file:(//)?", "", unquote(each.uri)) for each in (base, artifact) if each)
    path = posixpath.relpath(posixpath.join(WORK, *parts), WORK)
    return NOWHERE if path == "." else path


def _lines(place: Place | None) -> range:
    if not place or not place.region or place.region.start_line < 1:
        return range(0)
    start, end = place.region.start_line, place.region.end_line
    return range(start, min(max(start, end), start + _MAX_LINES) + 1)


def _first_line(source: Source, lines: range) -> str:
    """Without its comment, so that silencing a result does not make it another."""
    return re.split(r"\s(?:#|//)", source.between(lines[:1]))[0] if lines else ""


def _shown(text: str, limit: int) -> str:
    text = one_line(text[: limit + 500])
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
