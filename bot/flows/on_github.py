"""Publishing a run to its issue and pull request."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from bot.analysis.project import is_advisory
from bot.core.budget import Ledger
from bot.core.check import check_for, deciding_run
from bot.core.ci import CiReport
from bot.core.diff import Diff
from bot.core.errors import GatecrewError, GoneError
from bot.core.events import FEATURE_LABEL, NEEDS_HUMAN_LABEL
from bot.core.naming import BRANCHES, branch_name
from bot.core.outbox import Draft, Round
from bot.core.people import Spot
from bot.core.permission import WORKFLOWS
from bot.core.position import Position, Shown
from bot.core.run import Run
from bot.core.subjects import CHANGE
from bot.core.text import digest, inert
from bot.core.trace import final_score
from bot.core.twins import as_one
from bot.core.values import Request, Span
from bot.flows import markdown
from bot.flows.review_text import ReviewText
from bot.github.api import RefusedError
from bot.github.ci import read_ci
from bot.github.records import Issue, Pull
from bot.github.repository import GitHubRepository
from bot.workspace.merges import merged
from bot.workspace.remote import Remote
from bot.workspace.repository import Author, Repository

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class GitHubPublisher:
    github: GitHubRepository
    remote: Remote
    ledger: Ledger
    runs_at: Callable[[str], list[Run]]
    pages_url: str | None = None

    @property
    def author(self) -> Author:
        login = self.github.app.identity.login
        return Author(login, f"{login}@users.noreply.github.com")

    def locate(self, run: Run) -> Position:
        if run.pull:
            position = self._of_pull(run, self.github.pull(run.pull))
        else:
            position = run.at if run.outbox else self._of_new_branch(run)
        if run.issue and run.is_building:
            issue = self.github.issue(run.issue)
            edited = issue.open and issue.description != run.request
            return position.but(called_off=_why_called_off(issue), issue_edited=edited)
        return position

    def _of_new_branch(self, run: Run) -> Position:
        default = self.github.origin.default_branch
        tips = self.remote.tips(default, BRANCHES)
        start = tip = _tip(tips, default)
        if run.has_paused and self._holds(tip, run.at.span.head):
            start = run.at.span.head  # where the shelved work began
        return Position(
            span=Span(base=start, head=start),
            branch=branch_name(run, tips),
            base_branch=default,
            trusted=tip,
            base_tip=tip,
        )

    def _holds(self, tip: str, commit: str) -> bool:
        mirror = self.remote.obtain(tip)
        return not mirror.lacks(commit) and mirror.is_ancestor(commit, tip)

    def _of_pull(self, run: Run, pull: Pull) -> Position:
        if not pull.open and run.position:
            return run.at.but(open=False)
        default = self.github.origin.default_branch
        tips = self.remote.tips(default, pull.base_branch, pull.branch)
        head = pull.head_among(tips)
        base, trusted = _tip(tips, pull.base_branch), _tip(tips, default)
        repository = self.remote.obtain(base, head, trusted)
        span = repository.span(base, head)
        return Position(
            span=span,
            conflicts=tuple(merged(repository, head, base)[1])
            if run.is_own and span.base != base
            else (),
            branch=pull.branch,
            base_branch=pull.base_branch,
            trusted=trusted,
            base_tip=base,
            advisory=_is_advisory(run, repository, trusted),
            open=pull.open,
            draft=pull.draft,
            labels=pull.labels,
            description=pull.description if run.kind == "review" else None,
            unpushable=_why_unpushable(pull, default),
        )

    def push(self, run: Run, draft: Draft) -> int | None:
        self.remote.advance(run.at.branch, draft.span.base if run.pull else None, draft.span.head)
        title = run.request.title if run.is_full else draft.commits[0].title
        return run.pull or self.github.open_draft(
            run.at.branch,
            draft.span.head,
            run.at.base_branch,
            inert(title),
            markdown.pull_body(run, draft),
        )

    def linked_issues(self, run: Run) -> tuple[Request, ...]:
        return self.github.linked_issues(run.request.body) if run.kind == "review" else ()

    def read_ci(self, run: Run) -> CiReport:
        head = run.at.span.head
        report = read_ci(self.github, head, run.at.span.base)
        if run.at.base_tip != run.at.span.base and report.failures and not report.pending:
            # A job may test the merge with the base's tip, and so meet a newer fault of the base's.
            at_tip = read_ci(self.github, head, run.at.base_tip).failures
            newer = {failure.name for failure in at_tip if failure.on_base}
            failures = (f.but(on_base=f.on_base or f.name in newer) for f in report.failures)
            report = report.but(failures=tuple(failures))
        # Workflows that run only on pull requests leave nothing on the base.
        has_workflows = self.remote.obtain(head).entries(head, WORKFLOWS)
        return report.but(is_expected=report.is_expected or bool(has_workflows))

    def post(self, run: Run, round_: Round) -> None:
        assert run.pull
        span, diff = round_.span, Diff(())
        if run.newest_findings:
            diff = self.remote.obtain(span.head).diff(span.base, span.head)
        text = ReviewText(run, round_, diff, self.github.origin.web_url, self._usd(run))
        self.github.review(run.pull, span.head, text.versions())

    def finish(self, run: Run) -> None:
        assert run.pull
        self.github.mark_ready(run.pull)

    def show(self, run: Run) -> Shown:
        """One channel's failure spares the others. Only the check is worth stopping for."""
        shown, errors = run.shown, []
        extras = (
            self._show_responses,
            self._show_threads,
            self._show_score,
            self._show_status,
            self._show_label,
            self._show_notice,
        )
        for channel in (self._show_check, *extras):
            try:
                shown = channel(run, shown)
            except GatecrewError as error:
                if isinstance(error, GoneError):
                    raise
                if channel in extras and isinstance(error, RefusedError):
                    log.warning("Run %s: %s", run.id, error)
                else:
                    errors.append(error)
        if errors:
            raise errors[0]
        return shown

    def _show_responses(self, run: Run, shown: Shown) -> Shown:
        for response in run.responses:
            if (remark := response.to).id not in shown.responded:
                marker, text = markdown.marker(run, "reply", remark.id), markdown.response(response)
                self.github.reply(remark.spot.number, remark.spot.thread, marker, text)
        return shown.but(responded=frozenset(response.to.id for response in run.responses))

    def _show_threads(self, run: Run, shown: Shown) -> Shown:
        settled = frozenset(
            item.id
            for item in as_one(run.findings)
            if item.settled_at and (item.reconsidered_in or item.dismissal)
        )
        if run.pull and (new := settled - shown.resolved):
            markers = tuple(markdown.marker(run, "finding", name) for name in new)
            self.github.resolve_threads(run.pull, markers)
        return shown.but(resolved=settled)

    def _show_score(self, run: Run, shown: Shown) -> Shown:
        """An earlier commit's score is taken down, lest it be read as this one's."""
        score = (
            digest(repr(final_score(run)), run.version_of(CHANGE).own) if final_score(run) else ""
        )
        if run.pull and score != shown.score:
            spend = self.ledger.by_phase(run.id)
            self.github.describe(run.pull, partial(markdown.with_score, run, spend))
        return shown.but(score=score)

    def _show_check(self, run: Run, shown: Shown) -> Shown:
        if not run.pull or not run.position:
            return shown
        head = run.at.span.head
        # A request is always answered afresh: another pull request may have held the check back.
        page = digest(head, markdown.check_page([(run, {})]), str(run.requests))
        if page != shown.check:
            self._write_check(head)
        for earlier in shown.heads - {head}:
            self._write_check(earlier)
        return shown.but(heads=frozenset({head}), check=page)

    def _write_check(self, commit: str) -> None:
        """Runs that share a commit share its check, so it is always worked out from them all."""
        afresh = partial(self._write_check, commit)
        with self.github.api.mended_by(afresh), self.github.check_lock(commit):
            runs = self.runs_at(commit)
            check = check_for(commit, runs)
            if check.state == "success":
                check = check_for(commit, runs, self.github.open_pulls_at(commit))
            page = markdown.check_page([(run, self.ledger.by_phase(run.id)) for run in runs])
            self.github.set_check(commit, check, page, self._link(deciding_run(commit, runs)))

    def _link(self, run: Run | None) -> str | None:
        return f"{self.pages_url.rstrip('/')}/runs/{run.id}" if self.pages_url and run else None

    def _show_status(self, run: Run, shown: Shown) -> Shown:
        if not run.issue or (status := digest(markdown.status(run, 0))) == shown.status:
            return shown
        text, marker = markdown.status(run, self._usd(run)), markdown.marker(run, "status")
        comment = self.github.comment(run.issue, marker, text, shown.status_comment)
        return shown.but(status=status, status_comment=comment)

    def _show_label(self, run: Run, shown: Shown) -> Shown:
        wanted = run.needs_human
        if wanted != shown.labelled:
            for number in filter(None, (run.issue, run.pull)):
                self.github.set_label(number, NEEDS_HUMAN_LABEL, present=wanted)
        return shown.but(labelled=wanted)

    def _show_notice(self, run: Run, shown: Shown) -> Shown:
        """A new comment, which notifies people: once for each request and cause."""
        if run.wait and run.needs_human:
            cause = digest(run.wait.cause, run.wait.reason)
            text = markdown.call_for_help(run)
        elif run.declined:
            cause, text = "declined", markdown.refusal(run)
        else:
            return shown
        marker = markdown.marker(run, "notice", run.requests, cause)
        if marker != shown.notice and (number := run.issue or run.pull):
            spot = run.asked_at if cause == "declined" and run.asked_at else Spot(number=number)
            self.github.reply(spot.number, spot.thread, marker, text)
        return shown.but(notice=marker)

    def _usd(self, run: Run) -> float:
        return self.ledger.spent(run.id).cost_usd


def _tip(tips: dict[str, str], branch: str) -> str:
    if branch not in tips:
        raise GatecrewError(f"The repository has no branch {branch}. Push a commit to it first.")
    return tips[branch]


def _is_advisory(run: Run, repository: Repository, trusted: str) -> bool:
    is_known = run.position and run.at.trusted == trusted
    return run.at.advisory if is_known else is_advisory(repository, trusted)


def _why_called_off(issue: Issue) -> str | None:
    if not issue.open:
        return "The issue was closed."
    return None if FEATURE_LABEL in issue.labels else f"The `{FEATURE_LABEL}` label was removed."


def _why_unpushable(pull: Pull, default_branch: str) -> str | None:
    if pull.from_fork:
        return "Gatecrew cannot push to a fork. Push the fixes yourself."
    if pull.branch == default_branch:
        return "Gatecrew never pushes to the default branch. Make the fixes on another."
    return None
