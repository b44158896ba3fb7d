"""The comments by which an author says that a lead is mistaken."""

import re

from bot.analysis.static.leads import Lead

_OURS = re.compile(r"gatecrew: ?ignore +(?P<rules>.*)")
_NOQA = re.compile(r"# *noqa\b(?: *:(?P<rules>[\w ,]*))?", re.IGNORECASE)
_NOSEC = re.compile(r"(#|//) *nosec\b")
_ALLOWLIST = re.compile(r"pragma: ?allowlist[ -](nextline )?secret|gitleaks:allow|noqa:.*S10[567]")
_COMMENT_LINE = re.compile(r"\s*(#|//|/\*|\{/\*|<!--|\{#|--|;)")
_MAX_COMMENT = 500


def comment_for(rule: str) -> str:
    return f"gatecrew: ignore {rule}"


def is_silenced(lead: Lead) -> bool:
    if lead.suppressed:
        return True
    lines = lead.source.lines[lead.lines.start - 1 : lead.lines.stop - 1]
    own = "\n".join(line[-_MAX_COMMENT:] for line in lines)
    nearby = f"{_comment_above(lead)}\n{own}"
    if any(_names(lead, found["rules"]) for found in _OURS.finditer(nearby)):
        return True
    if lead.rule in ("credential", "password") and _ALLOWLIST.search(nearby):
        return True
    is_security = lead.fault.aspect == "security"
    return (is_security and bool(_NOSEC.search(own))) or any(
        is_security if found["rules"] is None else _names(lead, found["rules"])
        for found in _NOQA.finditer(own)
    )


def _comment_above(lead: Lead) -> str:
    """A comment at the end of the line above speaks of that line, so it does not count."""
    above = lead.source.between(range(max(lead.lines.start - 1, 1), lead.lines.start))
    return above[:_MAX_COMMENT] if _COMMENT_LINE.match(above, 0, _MAX_COMMENT) else ""


def _names(lead: Lead, rules: str) -> bool:
    return lead.rule in (rule.rstrip(":.") for rule in re.split(r"[\s,]+", rules))
