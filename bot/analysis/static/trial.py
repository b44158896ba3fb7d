"""A program of its own, which tells whether each text is safe to parse: JSON in, JSON out.

Some texts take the parser or a search minutes, and neither can be interrupted, only killed.
"""

import json
import os
import signal
import sys

from ast_grep_py import SgNode, SgRoot

SECONDS_PER_FILE = 2
MAX_DEPTH = 500


def is_tractable(grammar: str, text: str) -> bool:
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    status = 1
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_PER_FILE)
        status = _is_too_deep(SgRoot(text, grammar).root())
    finally:
        os._exit(status)


def _is_too_deep(tree: SgNode) -> bool:
    level = [tree]
    for _ in range(MAX_DEPTH):
        level = [inner for node in level for inner in node.named_children()]
    return bool(level)


if __name__ == "__main__":
    json.dump([is_tractable(grammar, text) for grammar, text in json.load(sys.stdin)], sys.stdout)
