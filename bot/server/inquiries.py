"""`ask` and `research` on GitHub: from a comment to its reply."""

import logging
from dataclasses import dataclass
from functools import partial

from dbos import DBOS

from bot.agents.bench import Bench
from bot.analysis.project import read_config
from bot.core.budget import Spend
from bot.core.errors import GatecrewError, GoneError, OutageError
from bot.core.events import Commanded, Event, FollowedUp, InquiryVerb
from bot.core.handoff import takes_up
from bot.core.inquiry import Inquiry
from bot.core.text import digest, dollars, escape
from bot.core.values import Request, Span, Value
from bot.flows import ask, research
from bot.flows.paging import pages
from bot.github.records import Opening
from bot.github.repository import GitHubRepository
from bot.server.queues import BACKOFF
from bot.server.services import Services
from bot.store.inquiries import Inquiries, Outcome, Sequel

log = logging.getLogger(__name__)

_USAGE: dict[InquiryVerb, str] = {
    "ask": "Put a question after the command, as in `/gatecrew ask Where are prices rounded?`",
    "research": "Put a topic after the command, as in `/gatecrew research Ways to cache prices`.",
}


def answer(services: Services, event: Event, bench: Bench) -> None:
    """After an OutageError, call it again: nothing is paid for or posted twice."""
    assert isinstance(event, Commanded | FollowedUp)
    case, step = _Case(services, event, bench), bench.durable.step
    if not (outcome := step("recall", Outcome | None, partial(case.store.load, case.name))):
        outcome = case.work()
        step("store", None, partial(case.store.save, case.name, event.thread, outcome))
    step("reply", None, partial(case.post, outcome))


def is_follow_up(services: Services, event: FollowedUp) -> bool:
    last = Inquiries(services.database, event.origin.id, event.number).last_answer(event.thread)
    if not last or not (sequel := last.sequel):
        return False
    return takes_up(event.text, "\n".join(last.pages), sequel.app_name, sequel.venue)


def report_on(services: Services, repository: int, number: int) -> str:
    """The issue's latest report as plain text, or "" if it has none."""
    return Inquiries(services.database, repository, number).report()


def _is_for_the_job(error: GatecrewError) -> bool:
    """No apology could be posted: the job comes back when GitHub allows, or is dropped."""
    is_rate_limit = isinstance(error, OutageError) and error.wait is not None
    return is_rate_limit or isinstance(error, GoneError)


class _Start(Value):
    inquiry: Inquiry
    sequel: Sequel


@dataclass(frozen=True)
class _Case:
    services: Services
    event: Commanded | FollowedUp
    bench: Bench

    @property
    def name(self) -> str:
        event = self.event
        return digest(*map(str, (event.origin.id, event.number, event.thread, event.comment)))[:12]

    @property
    def verb(self) -> InquiryVerb:
        is_research = isinstance(self.event, Commanded) and self.event.verb == "research"
        return "research" if is_research else "ask"

    @property
    def store(self) -> Inquiries:
        return Inquiries(self.services.database, self.event.origin.id, self.event.number)

    def work(self) -> Outcome:
        if not self.event.text.strip():
            return Outcome(pages=(_USAGE[self.verb],))
        try:
            start = self._start_patiently()
            return self._answered(start) if self.verb == "ask" else self._researched(start.inquiry)
        except GatecrewError as error:
            if _is_for_the_job(error):
                raise
            return Outcome(pages=(self._apology(str(error)),))
        except Exception as error:
            log.exception("Inquiry %s met a bug", self.name)
            reason = f"Gatecrew met a bug ({type(error).__name__}). Its log has the details."
            return Outcome(pages=(self._apology(reason),))

    def post(self, outcome: Outcome) -> None:
        with self.services.github(self.event.origin) as github:
            reply = partial(github.reply, self.event.number, self.event.thread)
            try:
                for number, page in enumerate(outcome.pages, 1):
                    reply(f"<!-- gatecrew {self.name} {self.verb} {number} -->", page)
            except (OutageError, GoneError):
                raise
            except GatecrewError as error:
                reply(f"<!-- gatecrew {self.name} refused -->", self._apology(str(error)))

    def _apology(self, reason: str) -> str:
        return (
            f"**No {'answer' if self.verb == 'ask' else 'report'}.** {escape(reason)}\n\n"
            f"To try again, comment `/gatecrew {self.verb}` with the same words."
        )

    def _answered(self, start: _Start) -> Outcome:
        result = ask.ask(self.bench, start.inquiry, start.sequel.memory)
        return Outcome(
            pages=tuple(
                pages(ask.as_markdown(result, self.event.origin.web_url, start.sequel.venue))
            ),
            sequel=start.sequel.but(memory=result.handoff.memory) if result.answer else None,
        )

    def _researched(self, inquiry: Inquiry) -> Outcome:
        result = research.research(self.bench, inquiry)
        spend = self.bench.durable.step("spend", Spend, partial(self.bench.ledger.spent, self.name))
        last_line = f"Spent {dollars(spend.cost_usd)}."
        # One that was cut short, as by `cancel`, must not displace a report that was checked.
        is_kept = bool(result.report) and result.verdict != "incomplete"
        if is_kept and not self.event.on_pull:
            last_line += " A feature started on this issue will be given this report."
        return Outcome(
            pages=tuple(
                pages([*research.as_markdown(result, self.event.origin.web_url), last_line])
            ),
            # With its verdict and findings, so that a doubted report is read as one.
            report=research.as_text(result.but(delegations=())) if is_kept else "",
        )

    def _start_patiently(self) -> _Start:
        """Someone is waiting, and nothing is spent yet, so a long outage is reported."""
        start = partial(self.bench.durable.step, "start", _Start, self._start)
        for seconds in BACKOFF[:4]:
            try:
                return start()
            except OutageError as error:
                if _is_for_the_job(error):
                    raise
            DBOS.sleep(seconds)
        return start()

    def _start(self) -> _Start:
        event, policy = self.event, self.services.policy
        with self.services.github(event.origin) as github:
            first = github.opening(event.thread) if event.thread else None
            span, trusted, context = self._subject(github, first)
            sequel = Sequel(
                memory=self.store.memory(event.thread),
                venue="finding" if first and first.is_ours else "conversation",
                app_name=github.app.identity.login.removesuffix("[bot]"),
            )
        config = read_config(self.bench.source(trusted), trusted)
        inquiry = Inquiry(
            text=event.text,
            context=context,
            span=span,
            trusted=trusted,
            models=policy.models_under(config),
            account=policy.account(config, run=self.name, name=self.verb, phase=self.verb),
        )
        return _Start(inquiry=inquiry, sequel=sequel)

    def _subject(
        self, github: GitHubRepository, first: Opening | None
    ) -> tuple[Span, str, Request]:
        """What to read, the default branch's commit, and the words that it was asked under."""
        event, remote = self.event, self.services.remote(self.event.origin)
        default = event.origin.default_branch
        pull = github.pull(event.number) if event.on_pull else None
        tips = remote.tips(default, *((pull.base_branch, pull.branch) if pull else ()))
        if not (trusted := tips.get(default)):
            raise GatecrewError(f"The repository has no branch {default}. Push a commit to it.")
        if not pull:
            return Span(base=trusted, head=trusted), trusted, github.issue(event.number).description
        head = pull.head_among(tips if pull.open else {})
        base, context = tips.get(pull.base_branch, trusted), pull.description
        if first:
            thread = f"Asked in the review thread on {first.place}, which begins:\n\n{first.text}"
            context = context.but(body=f"{thread}\n\n---\n\n{context.body}")
        return remote.obtain(base, head).span(base, head), trusted, context
