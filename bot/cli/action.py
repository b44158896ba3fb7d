"""`gatecrew action`: the review of a GitHub Actions event, with the job's result as its check."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import typer

from bot.cli import local, reports
from bot.cli.pull_request import PullReview, TokenSettings, from_environment, visiting
from bot.cli.settings import Settings, WebAddress
from bot.core.errors import GatecrewError
from bot.core.events import Proposal
from bot.core.pull_address import PullAddress
from bot.core.text import escape, printable
from bot.flows import finding_text, markdown
from bot.flows.paging import joined
from bot.github.records import proposal_of

_EVENTS = ("pull_request", "pull_request_target")
_MAX_SUMMARY_BYTES = 900_000  # a runner drops one of over 1 MiB


class Runner(TokenSettings):
    github_api_url: WebAddress
    github_event_name: str
    github_event_path: Path
    github_step_summary: Path
    github_triggering_actor: str = ""  # on a re-run, whoever pressed the button

    def event(self) -> tuple[PullAddress, Proposal]:
        if self.github_event_name not in _EVENTS:
            raise GatecrewError(
                f"The event {self.github_event_name} is not reviewed. "
                f"Run this on {' or '.join(_EVENTS)}."
            )
        try:
            pull = json.loads(self.github_event_path.read_bytes())["pull_request"]
            return PullAddress(pull["base"]["repo"]["full_name"], pull["number"]), proposal_of(pull)
        except (OSError, ValueError, LookupError, TypeError):
            raise GatecrewError("GITHUB_EVENT_PATH names no pull request's event.") from None

    def summarise(self, *paragraphs: str) -> None:
        with self.github_step_summary.open("a", encoding="utf-8") as summary:
            summary.write(f"{joined(*paragraphs, room=_MAX_SUMMARY_BYTES)}\n\n")


def run_action(settings: Settings) -> int:
    advice = "This command is for GitHub Actions. Elsewhere, use `gatecrew review --pr URL`."
    runner, is_advisory = from_environment(Runner, advice), False
    with _log_as_text():
        try:
            address, proposal = runner.event()
            holder = runner.holder(runner.github_api_url, posting=True)
            with visiting(settings, holder, address) as review:
                is_advisory = review.position.advisory
                reason = _why_not(review, proposal, runner, settings)
                if reason := reason or _shared_head(review, address):
                    raise GatecrewError(reason)
                result = review.judge(recalling=True)
                status = local.report(result, "text")
                runner.summarise(*_summary(result))
                review.post()
                if reason := _shared_head(review, address):  # one may have been opened meanwhile
                    raise GatecrewError(reason)
        except GatecrewError as error:
            typer.echo(f"gatecrew: {printable(str(error))}", err=True)
            runner.summarise("### Gatecrew stopped", escape(str(error)))
            status = reports.EXIT_STATUS["incomplete"]
    if is_advisory:
        runner.summarise(markdown.ADVISORY)
    return 0 if is_advisory else status


def _why_not(review: PullReview, event: Proposal, runner: Runner, settings: Settings) -> str | None:
    """Each of these fails the job, as GitHub counts a skipped one as passing."""
    if not review.pull.open:
        return "This pull request is closed."
    if review.position.proposal != event:
        return "The pull request has changed since this job's event. Only a newer job can pass."
    if review.pull.draft:
        return "This pull request is a draft. It is reviewed once it is marked ready."
    if review.pull.from_fork and not settings.anthropic_api_key:
        return (
            "This pull request is from a fork, and its job was given no ANTHROPIC_API_KEY. "
            "A maintainer can review it with `gatecrew review --pr URL --post`."
        )
    if not _is_let_in(review, runner.github_triggering_actor):
        return (
            "This pull request's author, or its fork's owner, has no write access. "
            "Someone who has can re-run this job."
        )
    return None


def _is_let_in(review: PullReview, actor: str) -> bool:
    pull, may_write = review.pull, review.github.may_write
    # A bot is no collaborator, but only one that was installed here can have a branch here.
    is_a_bots = not pull.from_fork and all(login.endswith("[bot]") for login in pull.owners)
    return is_a_bots or all(map(may_write, pull.owners)) or bool(actor and may_write(actor))


def _shared_head(review: PullReview, address: PullAddress) -> str | None:
    """A job's result belongs to the commit, so it would pass the other's change unread."""
    others = set(review.github.open_pulls_at(review.position.span.head)) - {address.number}
    if not others:
        return None
    return (
        f"Pull request #{min(others)} has this commit too, and would share this job's result. "
        "Close one of them, or give it a commit of its own, and re-run this job."
    )


def _summary(result: reports.Result) -> Iterator[str]:
    yield f"### {reports.conclusion(result).plain}"
    yield escape(result.reason or "")
    for finding in result.findings:
        yield from finding_text.under_a_rule(finding)
    if result.run.coverage:
        yield from finding_text.files_not_read(result.run.coverage)


@contextmanager
def _log_as_text() -> Iterator[None]:
    """A runner obeys commands that it finds in the log, where others' words are printed."""
    word = secrets.token_hex(16)
    typer.echo(f"::stop-commands::{word}")
    try:
        yield
    finally:
        typer.echo(f"::{word}::")
