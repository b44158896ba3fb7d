"""Answering a question: the generalist has it first, and each holder answers or hands it on."""

from bot.agents.bench import Bench
from bot.agents.specialists import TRANSFER, holder_of
from bot.core.budget import Spend
from bot.core.citations import rendered
from bot.core.handoff import Answer, Handoff, Memory, Transfer, Venue
from bot.core.inquiry import Inquiry
from bot.core.text import dollars, escape, printable
from bot.core.values import Value

NOT_LEGAL_ADVICE = "This is not legal advice. Ask a lawyer before you rely on it."
_HOW: dict[Venue, str] = {
    "conversation": "quote this answer in a comment, or use `/gatecrew ask` again",
    "finding": "use `/gatecrew ask` again",
}


class Consultation(Value):
    """An answer, or the reason that there is none, and how it came about."""

    handoff: Handoff
    head: str
    spend: Spend
    answer: str = ""
    failure: str = ""

    @property
    def caveat(self) -> str:
        return NOT_LEGAL_ADVICE if self.answer and "legal" in self.handoff.route else ""

    @property
    def byline(self) -> str:
        return f"Handled by {' → '.join(self.handoff.route)} · {dollars(self.spend.cost_usd)}"


def ask(bench: Bench, inquiry: Inquiry, memory: Memory) -> Consultation:
    handoff = Handoff(memory=memory)
    while True:  # the last holder has no tool to transfer with
        delegation = holder_of(handoff).consult(inquiry, *handoff.notes)
        (report,) = bench.durable.parallel([delegation])
        if report.ending != TRANSFER:
            break
        handoff = handoff.after(Transfer.model_validate(report.submission))

    spend = bench.durable.step("spend", Spend, lambda: bench.ledger.spent(inquiry.account.run))
    ended = Consultation(handoff=handoff, head=inquiry.span.head, spend=spend)
    if report.failure:
        return ended.but(failure=report.failure)
    answer = Answer.model_validate(report.submission)
    memory = handoff.memory.after(inquiry.text, answer)
    return ended.but(answer=answer.text, handoff=handoff.but(memory=memory))


def as_markdown(result: Consultation, web_url: str, venue: Venue) -> list[str]:
    """Paragraphs, between which a page may end."""
    if result.failure:
        return [
            f"**No answer.** {escape(result.failure)}",
            f"{result.byline}. To try again, comment `/gatecrew ask` and the question.",
        ]
    return [
        *rendered(result.answer, result.head, web_url),
        result.caveat and f"**{result.caveat}**",
        "---",
        f"{result.byline} · read at `{result.head[:7]}`. To follow up, {_HOW[venue]}.",
    ]


def as_text(result: Consultation) -> str:
    said = rendered(result.answer, result.head, None) or [f"No answer. {printable(result.failure)}"]
    return "\n\n".join(filter(None, (*said, result.caveat, result.byline)))
