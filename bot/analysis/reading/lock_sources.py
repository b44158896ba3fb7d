"""Where a lock file's packages usually come from, learnt from the file itself."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from bot.analysis.reading.locks import Fact, Package

_VERSION_CONTROL = re.compile(
    r"\bgit[+:@]|\.git\b|[. ](git|hg|svn|bzr)[. ]|\b(ref|reference|revision|commit|branch|tag)\b"
)
_DIGEST = re.compile(r"(?<=[/#])[0-9a-f]{2,}(?=/|$)")
_ARCHIVE = r"(?:\.(?:tar\.gz|tar\.bz2|tgz|zip)|-[\w.-]+\.whl)(?=#|$)"


def shape(fact: Fact, package: Package) -> str:
    """The source without what must differ between packages. Another's archive keeps its name."""
    value = _archive(package.name, package.version).sub("{archive}", fact.value)
    value = value.replace(f"/{package.name}/", "/{name}/")
    if value == f"{package.name}@npm:{package.version}":
        value = "{name}@npm:{version}"
    # A wheel and a source archive come from the same place.
    field = re.sub(r"^(sdist|wheels)\.", "", fact.field)
    return f"{field} {_DIGEST.sub('{hash}', value)}"


def shapes(package: Package) -> set[str]:
    return {shape(fact, package) for fact in package.of_kind("source")}


def usual_shapes(packages: Sequence[Package]) -> set[str]:
    """Those of at least half the packages that give a source. A revision is never usual."""
    given = [found for found in map(shapes, packages) if found]
    counts = Counter(each for found in given for each in found)
    common = (each for each, count in counts.items() if count * 2 >= len(given))
    return {each for each in common if not _VERSION_CONTROL.search(each)}


@lru_cache(maxsize=16)
def _archive(name: str, version: str) -> re.Pattern[str]:
    words = re.split(r"[-_.]+", name.rpartition("/")[2])
    stem = "[-_.]+".join(map(re.escape, words))
    return re.compile(rf"(?<![^/]){stem}-{re.escape(version)}{_ARCHIVE}", re.IGNORECASE)
