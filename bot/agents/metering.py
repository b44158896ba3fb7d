from bot.agents.bench import Bench
from bot.core.budget import Spend, worst_case
from bot.core.delegation import Delegation
from bot.core.errors import GatecrewError, OutageError
from bot.model.messages import Prompt, Reply, UnbilledError


def metered_reply(bench: Bench, delegation: Delegation, prompt: Prompt) -> Reply:
    """Reserve the worst case first. A call whose cost is never learnt stays booked at that."""
    if bench.is_halted():
        raise GatecrewError("The work was called off.")
    worst = worst_case(prompt.model, bench.model.input_ceiling(prompt), prompt.max_tokens)
    entry = bench.ledger.reserve(delegation.limits.account, delegation.role, worst)
    try:
        reply = bench.model.reply(prompt)
    except UnbilledError:
        bench.ledger.settle(entry, Spend())
        raise
    if not reply.stop_reason:
        raise OutageError("The model's reply broke off. Try again.")
    bench.ledger.settle(entry, Spend.of(reply.usage, prompt.model))
    return reply
