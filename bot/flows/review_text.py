"""A round as a review: its line comments, and a body that holds whatever they do not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import quote

from bot.core.diff import Diff
from bot.core.findings import Finding
from bot.core.outbox import Round
from bot.core.placement import Placement, placed
from bot.core.run import Run
from bot.core.subjects import named
from bot.core.text import code_span, counted, digest, dollars, escape_line
from bot.core.wording import capitalised, cycles_used, files_read, name_of, round_verdict
from bot.flows import finding_text, markdown
from bot.flows.paging import folded_away, joined, listed, pages
from bot.github.records import LineComment, Review


@dataclass(frozen=True)
class ReviewText:
    run: Run
    round: Round
    diff: Diff
    web_url: str
    usd: float
    hidden: Sequence[str] = ()  # comments to end with

    def versions(self) -> list[Review]:
        """The second is for when GitHub refuses a line, as it does not say which."""
        placement = placed(self.run.newest_findings, self.diff, self.round.max_inline_minor)
        plain = self._review("in the body", replace(placement, anchors={}))
        return [self._review("on lines", placement), plain] if placement.anchors else [plain]

    def _review(self, version: str, placement: Placement) -> Review:
        # After a restore, a round of this number may be on GitHub with other findings.
        said = (each for reading in self.round.readings.values() for each in reading.assessments)
        gist = digest(*sorted(finding.title for each in said for finding in each.findings))[:8]
        name = ("round", self.run.rounds, self.round.span.head, gist, version)
        return Review(
            pages={
                markdown.marker(self.run, *name, number): page
                for number, page in enumerate(pages(self._paragraphs(placement)), 1)
            },
            comments=[
                LineComment(
                    path=finding.path or "",
                    side=anchor.side,
                    lines=(anchor.line, anchor.end),
                    body=markdown.marker(self.run, "finding", finding.id)
                    + "\n"
                    + joined(*finding_text.in_full(finding, suggesting=anchor.suggests)),
                )
                for finding in placement.shown
                if (anchor := placement.anchors.get(finding.id))
            ],
        )

    def _paragraphs(self, placement: Placement) -> list[str]:
        run, folded = self.run, placement.folded
        numbered = enumerate(placement.shown, 1)
        in_body = [item for item in placement.shown if item.id not in placement.anchors]
        coverage = self.round.coverage
        skipped = {path: coverage.skipped[path] for path in self.round.newly_skipped}
        return [
            self._heading(),
            *listed(f"{number}. {finding_text.headline(item)}" for number, item in numbered),
            *(text for item in run.reconsidered for text in finding_text.confirmation(item)),
            *self._summaries(),
            markdown.how_to_fix(run) if run.blockers else "",
            markdown.ADVISORY if run.at.advisory else "",
            *self._spelt_out(in_body),
            *folded_away(counted(len(folded), "more minor finding"), self._spelt_out(folded)),
            *finding_text.files_not_read(coverage.but(skipped=skipped)),
            *self.hidden,
        ]

    def _heading(self) -> str:
        run, round_ = self.run, self.round
        gates = (run.gate(round_.subject, validator) for validator in round_.validators)
        cycles = max(gates, key=lambda gate: gate.cycles)
        facts = [
            f"**{round_verdict(run, round_)}**",
            " and ".join(map(name_of, round_.readings or round_.validators)),
            *([named(round_.subject)] if run.is_full else []),
            *([f"cycle {cycles_used(cycles)}"] if cycles.cycles else []),
            code_span(round_.span.head[:7]),
            files_read(round_.coverage),
            f"{dollars(self.usd)} so far",
        ]
        return " · ".join(facts)

    def _summaries(self) -> list[str]:
        """Not one that would tell of a finding which has since been withdrawn."""
        return [
            f"**{capitalised(name_of(role))}:** {escape_line(reading.whole.summary)}"
            for role, reading in self.round.readings.items()
            if reading.whole and role not in self.round.rebuttals
        ]

    def _spelt_out(self, findings: list[Finding]) -> list[str]:
        return [
            text for item in findings for text in finding_text.under_a_rule(item, self._link(item))
        ]

    def _link(self, finding: Finding) -> str:
        if not finding.path:
            return ""
        gone = (file.old_path for file in self.diff.files if file.status in ("deleted", "renamed"))
        commit = self.round.span.base if finding.path in gone else self.round.span.head
        line = f"?plain=1#L{finding.line}" if finding.line else ""
        return f"{self.web_url}/blob/{commit}/{quote(finding.path)}{line}"
