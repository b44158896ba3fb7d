"""A research as people read it, on GitHub or in a terminal."""

from collections.abc import Iterator
from dataclasses import dataclass

from bot.core.citations import rendered
from bot.core.findings import in_order
from bot.core.research import Research
from bot.core.text import counted, escape_line, one_line
from bot.core.wording import capitalised, tally
from bot.flows.paging import folded_away

_MAX_TOPIC = 150


def as_markdown(research: Research, web_url: str) -> list[str]:
    """Paragraphs, for `paging`. `web_url` is the repository's page."""
    page = _Page(research, web_url)
    work = list(page.delegations())
    if research.report:
        work = folded_away(counted(len(research.delegations), "delegation"), work)
    return [f"## {page.title}", *page.body(), *work, page.advice("`/gatecrew research TOPIC`")]


def as_text(research: Research) -> str:
    page = _Page(research, None)
    advice = page.advice("`gatecrew research TOPIC`")
    return "\n\n".join([page.title, *page.body(), *page.delegations(), advice])


@dataclass(frozen=True)
class _Page:
    research: Research
    web_url: str | None

    @property
    def title(self) -> str:
        topic = one_line(self.research.topic)
        return f"Research: {self._line(topic[:_MAX_TOPIC])}{'…' if topic[_MAX_TOPIC:] else ''}"

    def body(self) -> Iterator[str]:
        research = self.research
        yield self._status()
        if research.reason:
            yield self._line(research.reason)
        if not research.report:
            yield from self._cited(research.closing)
        elif research.approved:
            yield from (*self._cited(research.report), *self._findings())
        else:  # the warnings come before what they warn of
            yield from (*self._findings(), self._bold("The report, as it stands:"))
            yield from self._cited(research.report)

    def delegations(self) -> Iterator[str]:
        for errand in self.research.delegations:
            yield f"{self._bold(f'{errand.id}, {errand.role}:')} {self._line(errand.objective)}"
            if errand.work:
                yield from self._cited(errand.work.summary)
            else:
                yield self._line(errand.failure or "")

    def advice(self, command: str) -> str:
        if not self.research.report:
            return f"To try again, use {command}. A narrower topic takes less work."
        if not self.research.approved:
            return f"Check the report against its sources before you rely on it, or use {command}."
        return f"What is marked unsourced has not been checked. To go further, use {command}."

    def _status(self) -> str:
        research = self.research
        if not research.report:
            return self._bold("No report was written.")
        verdict = "Approved by the critic" if research.approved else "Not approved"
        facts = [
            self._bold(": ".join(filter(None, [verdict, tally(research.findings)]))),
            counted(research.cycles, "revision") if research.cycles else "",
            f"sources as of `{research.head[:7]}`",
        ]
        return " · ".join(filter(None, facts))

    def _findings(self) -> Iterator[str]:
        for finding in in_order(self.research.findings):
            words = one_line(f"{finding.title} {finding.body} To settle it: {finding.remedy}")
            label = self._bold(f"{capitalised(finding.severity)} {finding.id}")
            yield f"- {label} {' '.join(self._cited(words))}"

    def _cited(self, text: str) -> list[str]:
        return rendered(text, self.research.head, self.web_url)

    def _line(self, text: str) -> str:
        return escape_line(text) if self.web_url else one_line(text)

    def _bold(self, text: str) -> str:
        return f"**{text}**" if self.web_url else text
