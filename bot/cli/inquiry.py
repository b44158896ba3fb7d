"""`gatecrew ask` and `gatecrew research`, on the working tree."""

import json
import os
import sys
from pathlib import Path

from bot.analysis.project import read_config
from bot.cli.local import Local, as_typed, opened
from bot.cli.reports import usage
from bot.cli.settings import Settings
from bot.cli.terminal import Terminal
from bot.core.budget import Spend
from bot.core.diff import decode
from bot.core.errors import GatecrewError
from bot.core.events import InquiryVerb
from bot.core.handoff import Memory
from bot.core.inquiry import Inquiry
from bot.core.secrets import redacted_json
from bot.core.text import dollars
from bot.core.values import Json, Span
from bot.flows import ask, research

DONE, NOT_APPROVED, NOTHING = 0, 1, 2
_USAGE: dict[InquiryVerb, str] = {
    "ask": 'Give a question, as in: gatecrew ask "Where are prices rounded?"',
    "research": 'Give a topic, as in: gatecrew research "Ways to cache prices".',
}


def answer(settings: Settings, folder: Path, question: str, form: str) -> int:
    """The status is that of the last question."""
    memory = Memory()
    while True:
        # Opened afresh, so that a follow-up sees the latest edits and has a cap of its own.
        with opened(settings, folder) as local:
            inquiry = _inquiry(local, "ask", question)
            result = ask.ask(local.bench(), inquiry, memory)
        _print(ask.as_text(result) if form == "text" else _answer_as_json(result))
        if result.failure:
            return NOTHING
        if form != "text" or not (question := _follow_up()):
            return DONE
        memory = result.handoff.memory


def report(settings: Settings, folder: Path, topic: str, form: str) -> int:
    with opened(settings, folder) as local:
        inquiry = _inquiry(local, "research", topic)
        result = research.research(local.bench(), inquiry)
    spend = local.progress.ledger.spent(inquiry.account.run)
    text = f"{research.as_text(result)}\n\nSpent {dollars(spend.cost_usd)}."
    _print(text if form == "text" else _report_as_json(result, spend))
    return DONE if result.approved else NOT_APPROVED if result.report else NOTHING


def _inquiry(local: Local, verb: InquiryVerb, text: str) -> Inquiry:
    if not text.strip():
        raise GatecrewError(_USAGE[verb])
    checkout, repository, policy = local.checkout, local.repository, local.policy
    try:
        trusted = checkout.resolve(checkout.default_branch())
    except GatecrewError:
        trusted = checkout.resolve("HEAD")
    head = checkout.snapshot(repository).commit
    span, typed = Span(base=head, head=head), as_typed(decode(os.fsencode(text)))
    checkout.fetch_for_review(repository, span, trusted)
    config = read_config(repository, trusted)
    return Inquiry(
        text=f"{typed.title}\n{typed.body}".strip(),
        span=span,
        trusted=trusted,
        models=policy.models_under(config),
        account=policy.account(config, run="local", name=verb, phase=verb),
    )


def _is_at_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _follow_up() -> str:
    if not _is_at_a_terminal():
        return ""
    Terminal(stderr=True).print("\nAsk a follow-up, or press Enter to stop: ", end="")
    return sys.stdin.readline().strip()


def _print(result: str | Json) -> None:
    text = result if isinstance(result, str) else json.dumps(redacted_json(result), indent=2)
    Terminal().out(text, highlight=False)


def _answer_as_json(result: ask.Consultation) -> Json:
    return {
        "answer": result.answer or None,
        "reason": result.failure or None,
        "caveat": result.caveat or None,
        "route": result.handoff.route,
        "facts": {fact.name: fact.value for fact in result.handoff.memory.facts},
        "head": result.head,
        "usage": usage(result.spend),
    }


def _report_as_json(result: research.Research, spend: Spend) -> Json:
    fields = {"id", "severity", "title", "body", "remedy"}
    return {
        **result.model_dump(include={"verdict", "report", "reason", "head", "delegations"}),
        "findings": [finding.model_dump(include=fields) for finding in result.findings],
        "usage": usage(spend),
    }
