"""Putting an agent's work by when its run pauses, and taking it up again."""

from functools import partial

from bot.agents.bench import Bench
from bot.agents.opening import Opening
from bot.core.delegation import Delegation, Edits, Report
from bot.core.shelf import shelf_name
from bot.core.values import Json, Value


class Bookmark(Value):
    """A whole conversation, which stands just before a model call."""

    opening: Opening
    messages: list[Json]
    edits: Edits
    corrections: int = 0
    trail: list[list[str]]


class _Shelved(Value):
    work: Bookmark | Report


def shelve(bench: Bench, delegation: Delegation, work: Bookmark | Report) -> None:
    assert bench.shelf, "only work that has a shelf pauses"
    name, run = shelf_name(delegation), delegation.limits.account.run
    put = partial(bench.shelf.put, name, run, _Shelved(work=work).model_dump_json())
    bench.durable.step("shelve", None, put)


def take_up(bench: Bench, delegation: Delegation) -> Bookmark | Report | None:
    """It is taken off the shelf, so that to ask the same again later gets a fresh answer."""
    if not (shelf := bench.shelf):
        return None
    name = shelf_name(delegation)

    def recall() -> _Shelved | None:
        state = shelf.get(name)
        return _Shelved.model_validate_json(state) if state else None

    if not (shelved := bench.durable.step("recall", _Shelved | None, recall)):
        return None
    bench.durable.step("unshelve", None, partial(shelf.remove, name))
    return shelved.work
