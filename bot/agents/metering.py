from bot.agents.bench import Bench
from bot.core.budget import Spend, Usage
from bot.core.delegation import Delegation
from bot.core.errors import OutageError
from bot.model.messages import Prompt, Reply, UnbilledError


def metered_reply(bench: Bench, delegation: Delegation, prompt: Prompt) -> Reply:
    """Reserve the worst case first. A call whose cost is never learnt stays booked at that."""
    worst = Usage(
        cache_write_tokens=bench.model.input_ceiling(prompt), output_tokens=prompt.max_tokens
    )
    account = delegation.limits.account
    entry = bench.ledger.reserve(account, delegation.role, worst.cost(prompt.model))
    try:
        reply = bench.model.reply(prompt)
    except UnbilledError:
        bench.ledger.settle(entry, Spend())
        raise
    if not reply.stop_reason:
        raise OutageError("The model's reply broke off. Try again.")
    bench.ledger.settle(entry, Spend.of(reply.usage, prompt.model))
    return reply
