"""Findings, and the files that were not read, in Markdown."""

from collections.abc import Collection

from bot.core.findings import Finding
from bot.core.outbox import Coverage
from bot.core.reproduction import Reproduction
from bot.core.subjects import producer_of
from bot.core.text import clip, code_span, counted, escape, escape_line, fenced
from bot.core.wording import capitalised, who
from bot.flows.paging import folded_away, listed

MAX_CHARACTERS = 8_000  # of any one text, so that every paragraph fits on a page
_MAX_NAME = 300


def headline(finding: Finding, link: str = "") -> str:
    place = code_span(clip(finding.place, _MAX_NAME))
    place = f"[{place}]({link})" if link else place
    title = escape_line(clip(finding.title, _MAX_NAME))
    return f"**{finding.severity.title()}** `{finding.id}` {place} {title}"


def in_full(finding: Finding, link: str = "", *, suggesting: bool = False) -> list[str]:
    return [
        headline(finding, link),
        _prose(finding.body),
        _prose(f"**To settle it:**\n{finding.remedy}"),
        _replacement(finding, "suggestion" if suggesting else ""),
        *map(_twin, finding.also),
        *_how_it_stood_up(finding),
    ]


def under_a_rule(finding: Finding, link: str = "") -> list[str]:
    first, *rest = in_full(finding, link)
    return [f"---\n\n{first}", *rest]


def _prose(text: str) -> str:
    return escape(clip(text, MAX_CHARACTERS))


def _replacement(finding: Finding, language: str) -> str:
    if finding.replacement is None:
        return ""
    if not finding.replacement:
        return f"```{language}\n```" if language else ""  # a blank line in it would be kept
    return fenced(finding.replacement.removesuffix("\n"), language)


def _twin(twin: Finding) -> str:
    words = _prose(f"{twin.title}\n{twin.body}\n{twin.remedy}")
    return f"**Also from {who(twin.role)}**, at {code_span(twin.place)}:\n\n{words}"


def _how_it_stood_up(finding: Finding) -> list[str]:
    if finding.reproductions:
        return [text for shown in finding.reproductions for text in _reproduction(shown)]
    if not finding.challenge:
        return []
    reply = f"**{capitalised(who(finding.role))}:**\n{finding.reply}" if finding.reply else ""
    return [_prose(finding.challenge), _prose(reply)]


def _reproduction(shown: Reproduction) -> list[str]:
    on_base = " and passes on the base" if shown.on_base.outcome == "passed" else ""
    evidence = [fenced(shown.probe.text.rstrip()), fenced(shown.on_head.output)]
    return [
        f"**Reproduced.** {code_span(shown.probe.path)} fails on the change{on_base}.",
        *folded_away("The test, and its failure", evidence),
    ]


def confirmation(finding: Finding) -> list[str]:
    """With any words on it that no review has given yet."""
    words = escape_line(clip(" → ".join(filter(None, (finding.title, finding.reply))), 1000))
    outcomes = {shown.since.outcome for shown in finding.reproductions if shown.since}
    fate = " Its test still fails." if "failed" in outcomes else ""
    fate = " Its test now passes." if outcomes == {"passed"} else fate
    untold = (item for item in (finding, *finding.also) if item.open and not item.posted)
    return [
        f"- **{_state(finding)}** `{finding.id}` {words}{fate}",
        *(text for item in untold for text in in_full(item.but(also=()))),
    ]


def _state(finding: Finding) -> str:
    if finding.open:
        return "Still open"
    if finding.dismissal:
        return "Dismissed"
    return "Withdrawn" if finding.withdrawn else "Waived" if finding.waived else "Settled"


def closed(findings: Collection[Finding]) -> list[str]:
    withdrawn = [finding for finding in findings if finding.withdrawn]
    reasons = (
        text for item in withdrawn for text in (headline(item), *map(_prose, _grounds(item)))
    )
    return [
        *listed(_settled(item) for item in findings if not item.withdrawn),
        *folded_away(f"{counted(len(withdrawn), 'finding')} withdrawn", reasons),
    ]


def _grounds(finding: Finding) -> tuple[str, str]:
    return finding.challenge, f"**{capitalised(who(finding.role))}:**\n{finding.reply}"


def _settled(finding: Finding) -> str:
    if ruling := finding.dismissal:
        why = escape_line(ruling.reason)
        return f"- Dismissed by {code_span(ruling.by)}: {headline(finding)} → {why}"
    if finding.waived:
        return f"- Waived by QA: {headline(finding)} → {escape_line(clip(finding.reply, 1000))}"
    return f"- Settled: {headline(finding)}"


def both_positions(finding: Finding) -> str:
    return "\n\n".join(
        [
            f"---\n\n{headline(finding)}",
            f"**{capitalised(who(finding.role))}:**",
            _prose(finding.reply or finding.body),
            f"**The {producer_of(finding.subject)}:**",
            _prose(finding.answer) or "Had no cycle left to answer this.",
        ]
    )


def files_not_read(coverage: Coverage) -> list[str]:
    def named(what: str, reasons: dict[str, str]) -> list[str]:
        lines = (
            f"- {code_span(clip(path, _MAX_NAME))}{why and ': '}{escape_line(why)}"
            for path, why in reasons.items()
        )
        return folded_away(f"{counted(len(reasons), 'file')} {what}", listed(lines))

    return [
        *named("not read", dict.fromkeys(coverage.unread, "")),
        *named("skipped", coverage.skipped),
        *named("read as the packages that changed", dict.fromkeys(coverage.reduced, "")),
    ]
