"""Whether an agent is going round in circles, judged from its tool calls alone."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from bot.core.text import digest
from bot.core.values import Json

FREE_TRIES = 2  # a second look at the same thing is ordinary work
WARN_AT_IDLE_TURNS = 2
STOP_AT_IDLE_TURNS = 5

_NOISE = re.compile(
    r"""
      (?<![\w.]) (?: \d++ (?:[.,]\d++)? [ ]? (?:(?:milli)?sec(?:ond)?s?|[nuµm]?s|min|[mh]) )+ \b
    | \b (?:duration|elapsed|time) \w{0,8} \W{1,3} \d[\d.:]*+
    | (?<!\d) \d\d? [:_] \d\d [:_] \d\d (?:[.,_]\d++)?  # a time of day
    | \b 0x[0-9a-f]{8,} | /tmp/[\w.-]++  # as new as the time, in each run
    | [\s=]  # padding, which varies with the width of a number
    """,
    re.VERBOSE | re.IGNORECASE,
)


def fingerprint(tool: str, arguments: Json, output: str, tree: str | None) -> str:
    """The same for two calls of which the second taught nothing. `tree` is the files after it."""
    return digest(json.dumps([tool, arguments, _NOISE.sub("", output), tree], sort_keys=True))


def course(turns: Sequence[Sequence[str]]) -> Literal["go on", "warn", "stop"]:
    """What to do after these turns, each given as the fingerprints of its calls."""
    tries: Counter[str] = Counter()
    idle = 0
    for turn in turns:
        idle = idle + 1 if all(tries[call] >= FREE_TRIES for call in turn) else 0
        tries.update(set(turn))
    if idle >= STOP_AT_IDLE_TURNS:
        return "stop"
    return "warn" if idle == WARN_AT_IDLE_TURNS else "go on"
