"""What a change to a manifest would have the project install that it did not before."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from bot.analysis.dependencies.manifests import Need, reader_of, setup_strings
from bot.core.diff import plain_text
from bot.core.text import one_line

_OTHER_MANIFESTS = re.compile(
    r"""(^|/)(
        Gemfile | gems\.rb | composer\.json | Podfile | Cartfile | Package\.swift | pubspec\.yaml
      | mix\.exs | rebar\.config | deno\.jsonc? | bower\.json | environment\.ya?ml | pixi\.toml
      | packages\.config | Directory\.\w+\.props | paket\.dependencies | conanfile\.(txt|py)
      | vcpkg\.json | deps\.edn | project\.clj | stack\.yaml | cpanfile | MODULE\.bazel
    )$ | \.(gemspec|podspec|(cs|fs|vb)proj|sbt|cabal|versions\.toml)$""",
    re.VERBOSE | re.IGNORECASE,
)
# Without one of these, other versions are installed, or from elsewhere: deleting it counts too.
_LOCKS_AND_REGISTRIES = re.compile(
    r"""(^|/)(
        go\.(sum|work|work\.sum) | npm-shrinkwrap\.json | Package\.resolved | pylock\.[\w.]*toml
      | \.gitmodules | \.npmrc | \.yarnrc(\.yml)? | \.pnpmfile\.[cm]js | pnpm-workspace\.yaml
      | bunfig\.toml | \.?pip\.(conf|ini) | (uv|poetry|pdm)\.toml | \.condarc | \.gemrc
      | \.cargo/config(\.toml)? | \.bundle/config | nuget\.config | \.(mvn|m2)/\w+\.xml
      | (gradle|maven)-wrapper\.properties
    )$ | \.(lockb?|lockfile)$ | [-.]lock\.(json|ya?ml)$""",
    re.VERBOSE | re.IGNORECASE,
)
_BUILD_SCRIPTS = re.compile(r"(^|/)(setup\.py|pom\.xml|gradle\.properties)$|\.gradle(\.kts)?$")
_LIKE_A_DEPENDENCY = re.compile(
    r"""<(dependency|groupId|artifactId|(plugin)?repository|url|systemPath)\b | version | \d\.\d
      | (implementation|api|compile|only|processor|classpath|kapt|ksp|\bid|\bkotlin)[ ("']
      | maven | jcenter | google\( | \burl\b | \blibs\. | \bapply\b | includeBuild | \w:[\w$]""",
    re.VERBOSE | re.IGNORECASE,
)
_LONGEST = 200


def is_manifest(path: str) -> bool:
    kinds = (_OTHER_MANIFESTS, _LOCKS_AND_REGISTRIES, _BUILD_SCRIPTS)
    return bool(reader_of(path)) or any(kind.search(path) for kind in kinds)


def new_dependencies(path: str, old: bytes, new: bytes) -> list[str]:
    """Each package that is added, or wanted in another version or from another place."""
    if old == new or not is_manifest(path) or not (new or _LOCKS_AND_REGISTRIES.search(path)):
        return []
    try:
        return _compare(path, _text(old), _text(new))
    except (ValueError, TypeError, AttributeError, SyntaxError, RecursionError, MemoryError):
        # Bad syntax, a value of the wrong shape, or nesting too deep for a parser.
        return [f"{path} changed, and could not be read"]


def _text(content: bytes) -> str:
    if (text := plain_text(content)) is None:
        raise ValueError("binary")
    return text


def _compare(path: str, old: str, new: str) -> list[str]:
    if old == new:
        return []
    if read := reader_of(path):
        before, after = (_by_subject(read(text) if text.strip() else ()) for text in (old, new))
        return [_short(change) for change in _changes(before, after)]
    if not _BUILD_SCRIPTS.search(path):
        return [f"{path} changed"]
    signs = setup_strings if path.endswith(".py") else _dependency_lines
    added = Counter(signs(new)) - Counter(signs(old))
    return [f"{path} changed in what looks like a dependency"] if added else []


def _dependency_lines(script: str) -> Iterator[str]:
    lines = map(str.strip, script.splitlines())
    return (line for line in lines if line[:2] != "//" and _LIKE_A_DEPENDENCY.search(line))


_Wanted = dict[tuple[str, str], set[str]]


def _by_subject(needs: Iterable[Need]) -> _Wanted:
    wanted = defaultdict(set)
    for need in needs:
        wanted[need.setting, need.package].add(need.wanted)
    return dict(wanted)


def _changes(before: _Wanted, after: _Wanted) -> Iterator[str]:
    for setting, package in sorted({*before, *after}):
        old, new = (side.get((setting, package), set()) for side in (before, after))
        subject = " of ".join(filter(None, (setting, package)))
        if new - old and old - new:
            yield f"{subject} changed from {_listed(old - new)} to {_listed(new - old)}"
        elif new - old:
            yield f"{subject} added ({_listed(new - old)})"
        elif old - new and setting == "source" and (not package or ("", package) in after):
            # What stays is now fetched from the public registry, where anyone may hold its name.
            yield f"{subject} is no longer {_listed(old - new)}"


def _listed(wanted: set[str]) -> str:
    return " and ".join(sorted(each or "any version" for each in wanted))


def _short(description: str) -> str:
    line = one_line(description).encode(errors="replace").decode()  # JSON allows lone surrogates
    return line if len(line) <= _LONGEST else f"{line[: _LONGEST - 1]}…"
