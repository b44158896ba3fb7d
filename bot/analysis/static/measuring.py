"""A program of its own, which measures functions with lizard: JSON in, JSON out.

Some texts take lizard minutes, and only a process's main thread can be interrupted.
"""

import json
import os
import signal
import sys
from collections.abc import Iterator
from multiprocessing import Pool
from typing import Any

import lizard  # type: ignore[import-untyped]

SECONDS_PER_FILE = 3
_BYTES_PER_PROCESS = 200_000
_MAX_PROCESSES = 4
Measures = list[tuple[str, int, int, int, int]] | None


def _match_counts_once(tokens: Iterator[str], reader: Any) -> Iterator[str]:
    """What lizard's `modified` extension does for a switch, done for Rust's `match`."""
    context = reader.context
    for token in tokens:
        function, before = context.current_function, context.current_function.cyclomatic_complexity
        yield token
        if "rs" in reader.ext and token in ("match", "=>"):
            function.cyclomatic_complexity = before + (token == "match")


_ANALYSER = lizard.FileAnalyzer(lizard.get_extensions(["modified", _match_counts_once]))


def measure_all(files: list[tuple[str, str]]) -> list[Measures]:
    worthwhile = sum(len(text) for _, text in files) // _BYTES_PER_PROCESS
    if (processes := min(worthwhile, os.cpu_count() or 1, _MAX_PROCESSES)) < 2:
        return [measure(name, text) for name, text in files]
    with Pool(processes) as pool:
        return pool.starmap(measure, files)


def measure(name: str, text: str) -> Measures:
    if not lizard.get_reader_for(name):
        return None
    signal.signal(signal.SIGVTALRM, _give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_PER_FILE)
    try:
        functions = _ANALYSER.analyze_source_code(name, text).function_list
    except Exception:  # whatever went wrong, this file is unread and the others are not
        return None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return [(f.name, f.start_line, f.end_line, f.nloc, f.cyclomatic_complexity) for f in functions]


def _give_up(*_: object) -> None:
    raise TimeoutError


if __name__ == "__main__":
    json.dump(measure_all(json.load(sys.stdin)), sys.stdout)
