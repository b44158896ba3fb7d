"""Where a lock file's packages usually come from, learnt from the file itself."""

import re
from collections import Counter
from collections.abc import Sequence, Set

from bot.analysis.dependencies.manifests import canonical
from bot.analysis.reading.locks import Fact, Package

_VERSION_CONTROL = re.compile(
    r"\bgit[+:@]|\.git\b|[. ](git|hg|svn|bzr)[. ]|\b(ref|reference|revision|commit|branch|tag)\b"
)
_DIGEST = re.compile(r"(?<=[/#])[0-9a-f]{2,}(?=/|$)")
_ARCHIVE = re.compile(r"(?<![^/])([^/]+?)(?:\.tar\.gz|\.tar\.bz2|\.tgz|\.zip|(\.whl))(?=#|$)")


def shape(fact: Fact, package: Package) -> str:
    """The source without what must differ between packages. Another's archive keeps its name."""
    value = fact.value
    if (archive := _ARCHIVE.search(value)) and _is_own(archive, package):
        value = f"{value[: archive.start()]}{{archive}}{value[archive.end() :]}"
    value = value.replace(f"/{package.name}/", "/{name}/")
    if value == f"{package.name}@npm:{package.version}":
        value = "{name}@npm:{version}"
    # A wheel and a source archive come from the same place.
    field = re.sub(r"^(sdist|wheels)\.", "", fact.field)
    return f"{field} {_DIGEST.sub('{hash}', value)}"


def shapes(package: Package) -> set[str]:
    return {shape(fact, package) for fact in package.of_kind("source")}


def usual_shapes(packages: Sequence[Package]) -> set[str]:
    """Those of more than half the packages that give a source. A revision is never usual."""
    given = [found for found in map(shapes, packages) if found]
    counts = Counter(each for found in given for each in found)
    common = (each for each, count in counts.items() if count * 2 > len(given))
    return {each for each in common if not _is_particular(each)}


def lacking(package: Package, usual: Set[str]) -> list[str]:
    """The usual fields that it has not. To name no index is to use the public one."""
    own = {each.partition(" ")[0] for each in shapes(package)}
    return sorted({each.partition(" ")[0] for each in usual} - own)


def _is_particular(shape: str) -> bool:
    """It names a revision, or one archive."""
    if _VERSION_CONTROL.search(shape) or _ARCHIVE.search(shape):
        return True
    return "{hash}" in shape and "{archive}" not in shape


def _is_own(archive: re.Match[str], package: Package) -> bool:
    stem, is_wheel = archive.groups()
    named = "-".join(stem.split("-")[:2]) if is_wheel else stem
    own = f"{package.name.rpartition('/')[2]}-{package.version}"
    return canonical(named) == canonical(own) and not {"?", "#", "\\"} & set(stem)
