"""The comments by which an author says that a suspect is mistaken."""

import re

from bot.analysis.static.suspects import Suspect

_OURS = re.compile(r"gatecrew: ?ignore +(?P<rules>.*)")
_NOQA = re.compile(r"# *noqa\b(?: *:(?P<rules>[\w ,]*))?", re.IGNORECASE)
_NOSEC = re.compile(r"(#|//) *nosec\b")
_ALLOWLIST = re.compile(r"pragma: ?allowlist[ -](nextline )?secret|gitleaks:allow|noqa:.*S10[567]")
_COMMENT_LINE = re.compile(r"\s*(#|//|/\*|\{/\*|<!--|\{#|--|;)")
_MAX_COMMENT = 500


def comment_for(rule: str) -> str:
    return f"gatecrew: ignore {rule}"


def is_silenced(suspect: Suspect) -> bool:
    if suspect.suppressed:
        return True
    lines = suspect.source.lines[suspect.lines.start - 1 : suspect.lines.stop - 1]
    own = "\n".join(line[-_MAX_COMMENT:] for line in lines)
    nearby = f"{_comment_above(suspect)}\n{own}"
    if any(_names(suspect, found["rules"]) for found in _OURS.finditer(nearby)):
        return True
    if suspect.rule in ("credential", "password") and _ALLOWLIST.search(nearby):
        return True
    is_security = suspect.fault.aspect == "security"
    return (is_security and bool(_NOSEC.search(own))) or any(
        is_security if found["rules"] is None else _names(suspect, found["rules"])
        for found in _NOQA.finditer(own)
    )


def _comment_above(suspect: Suspect) -> str:
    """A comment at the end of the line above speaks of that line, so it does not count."""
    above = suspect.source.between(range(max(suspect.lines.start - 1, 1), suspect.lines.start))
    return above[:_MAX_COMMENT] if _COMMENT_LINE.match(above, 0, _MAX_COMMENT) else ""


def _names(suspect: Suspect, rules: str) -> bool:
    return suspect.rule in (rule.rstrip(":.") for rule in re.split(r"[\s,]+", rules))
