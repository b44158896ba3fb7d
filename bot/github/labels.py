"""Putting labels in a repository's menu. One that is there already is never changed."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from bot.core.labels import LABELS, Label
from bot.github.api import Api, RefusedError

_EXISTS = 422


def offer(api: Api, root: str, labels: Sequence[Label]) -> None:
    """Ahead of any need, and so only within the share of the rate limit that can be spared."""
    present = {label["name"].lower() for label in api.pages(f"{root}/labels")}
    for label in labels:
        if label.name not in present:
            _create(partial(api.create_at_leisure, f"{root}/labels"), label)


def provide(api: Api, root: str, name: str) -> None:
    """Just before it is put on, when GitHub would make a grey one that says nothing."""
    if label := LABELS.get(name):
        with suppress(RefusedError):  # a grey one is better than none
            _create(partial(api.send, "POST", f"{root}/labels"), label)


def _create(post: Callable[..., object], label: Label) -> None:
    try:
        post(name=label.name, color=label.colour, description=label.effect)
    except RefusedError as error:
        if error.status != _EXISTS:
            raise
