"""A program of its own, which measures functions with lizard: JSON in, JSON out.

Some texts take lizard minutes, and only a process's main thread can be interrupted.
"""

import json
import signal
import sys

import lizard  # type: ignore[import-untyped]

SECONDS_PER_FILE = 3


def measure(name: str, text: str) -> list[tuple[str, int, int, int, int]] | None:
    if not lizard.get_reader_for(name):
        return None
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_PER_FILE)
    try:
        functions = lizard.analyze_file.analyze_source_code(name, text).function_list
    except Exception:  # whatever went wrong, this file is unread and the others are not
        return None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return [(f.name, f.start_line, f.end_line, f.nloc, f.cyclomatic_complexity) for f in functions]


def _give_up(*_: object) -> None:
    raise TimeoutError


if __name__ == "__main__":
    signal.signal(signal.SIGVTALRM, _give_up)
    json.dump([measure(name, text) for name, text in json.load(sys.stdin)], sys.stdout)
