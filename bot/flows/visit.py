"""One review of a pull request with no server: where it starts from, and how it is posted."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from bot.analysis.project import is_advisory
from bot.core.errors import GatecrewError
from bot.core.findings import Finding
from bot.core.outbox import Round
from bot.core.position import Position
from bot.core.recall import notes_on, recalled
from bot.core.run import Run, new_review
from bot.core.text import digest
from bot.core.twins import is_repeat
from bot.flows import markdown
from bot.flows.review_text import ReviewText
from bot.github.api import RefusedError
from bot.github.records import Pull
from bot.github.repository import GitHubRepository
from bot.workspace.remote import Remote

_RUN = "visit"
_ROUND = re.compile(rf"<!-- gatecrew {_RUN} round ([0-9]{{1,9}}) ")


@dataclass(frozen=True)
class Visit:
    github: GitHubRepository
    remote: Remote
    number: int

    @cached_property
    def pull(self) -> Pull:
        return self.github.pull(self.number)

    @cached_property
    def position(self) -> Position:
        """It counts as open and ready, since someone has asked for this review."""
        pull, default = self.pull, self.github.origin.default_branch
        tips = self.remote.tips(default, pull.base_branch, pull.branch)
        head, base = pull.head, pull.base
        if pull.open:  # else the branches have moved on, and the base may hold the change
            head, base = pull.head_among(tips), tips.get(pull.base_branch, base)
        trusted = tips.get(default, base)
        repository = self.remote.obtain(base, head, trusted)
        return Position(
            span=repository.span(base, head),
            branch=pull.branch,
            base_branch=pull.base_branch,
            trusted=trusted,
            base_tip=base,
            advisory=is_advisory(repository, trusted),
            description=pull.description,
            unpushable="Only the App pushes fixes.",
        )

    def first_run(self) -> Run:
        return new_review(_RUN, self.number)

    def resumed_run(self) -> Run:
        """With the findings that earlier visits posted, and none of their verdicts."""
        findings = recalled(self._posts, self.position.span.head)
        for commit in {finding.commit for finding in findings if finding.open or not finding.key}:
            with suppress(GatecrewError):  # it only shows where a finding's line has gone
                self.remote.obtain(commit)
        rounds = max(map(_round_of, self._posts), default=0)
        return self.first_run().but(findings=findings, rounds=rounds)

    @cached_property
    def _posts(self) -> list[str]:
        return list(filter(_round_of, self.github.own_reviews(self.number)))

    def post(self, run: Run, round_: Round, usd: float) -> bool:
        """False if the last review says the same of the same change."""
        span, outcome = round_.span, _outcome(run, round_)
        told = run.with_each(lambda finding: _as_told(finding, run))
        if self._posts and outcome in self._posts[-1] and not told.has_untold_findings:
            return False
        if self.github.pull(self.number).head not in (span.head, self.pull.head):
            raise GatecrewError("The pull request was pushed to meanwhile, so nothing was posted.")
        news = (item for item in run.findings if item.open or item.reconsidered_in == run.rounds)
        hidden = [*notes_on(news, span.head), outcome]
        diff = self.remote.obtain(span.head).diff(span.base, span.head)
        text = ReviewText(told, round_, diff, self.github.origin.web_url, usd, hidden)
        try:
            self.github.review(self.number, span.head, text.versions())
        except RefusedError as error:
            raise GatecrewError(
                f"GitHub refused the review (status {error.status}). The token needs write "
                "access to pull requests, and its account must have no review pending here."
            ) from None
        return True


def _as_told(finding: Finding, run: Run) -> Finding:
    """New words on a known fault are kept for the judges, and not put to people again.

    A blocker that is only like an earlier finding may be another fault, so it is left untold.
    """
    twins = [item for item in run.findings if item.id == finding.id]
    if not finding.open:
        # No thread is ever resolved, so a blocker that comes back needs no second one.
        is_back = any(new.blocks and new.round and is_repeat(new, finding) for new in twins)
        return finding.but(reconsidered_in=run.rounds) if is_back and finding.posted else finding
    is_known = any(old.open and old.posted and is_repeat(finding, old) for old in twins)
    return finding.but(posted=True) if is_known or not finding.blocks else finding


def _round_of(post: str) -> int:
    """0 if it is not a visit's: the token's holder may review by hand too."""
    return int(found[1]) if (found := _ROUND.match(post)) else 0


def _outcome(run: Run, round_: Round) -> str:
    """It spares a post, and decides nothing else."""
    still_open = sorted((item.id, item.severity) for item in run.open_findings(*run.gates))
    facts = (round_.span, round_.is_whole, run.has_passed(*run.gates), still_open)
    return markdown.marker(run, "outcome", digest(repr(facts)))
