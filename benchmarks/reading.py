"""Times the largest changes, from two commits to portions. Prints a Markdown table."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bot.analysis.reading import readable, skip_reasons
from bot.core.errors import GatecrewError
from bot.core.portions import overview, split
from bot.workspace.repository import Repository
from tests.support.trees import PNG, History


def modules(count: int, lines: int, mark: str = "", name: str = "module") -> dict[str, str]:
    """The mark ends every third line."""
    return {
        f"src/package{n % 60}/{name}{n}.py": "".join(
            f"value_{n}_{at} = compute(argument_{at}, {at * n}){'' if at % 3 else mark}\n"
            for at in range(lines)
        )
        for n in range(count)
    }


def changes() -> Iterator[tuple[str, dict, dict]]:
    yield "1,500 files, 99,000 changed lines", modules(1500, 99), modules(1500, 99, "#")
    old = modules(3000, 99)
    yield "3,000 files, 198,000 changed lines", old, modules(3000, 99, "#")
    renamed = dict.fromkeys(old) | modules(3000, 100, name="renamed")
    yield "3,000 files, each renamed and edited", old, renamed
    yield "3,000 images of 20 kB", {}, {f"{n}.png": PNG * 72 + b"%d" % n for n in range(3000)}
    yield "210,000 changed lines", {}, modules(3000, 70)
    yield "20,000 files", {}, modules(20_000, 1)


def read(repository: Repository, base: str, head: str) -> int | str:
    try:
        diff = repository.diff(base, head)
    except GatecrewError:
        return "refused"
    skipped = skip_reasons(repository, base, diff, ())
    portions = split(readable(repository, diff, skipped))
    overview(diff, skipped, portions)
    return len(portions)


if __name__ == "__main__":
    print("| Change | Seconds | Portions |\n|---|---|---|")
    for name, old, new in changes():
        with tempfile.TemporaryDirectory() as folder:
            history = History(Path(folder))
            base = history.commit(old)
            head = history.commit(new, base)
            start = time.perf_counter()
            result = read(history.repository, base, head)
            print(f"| {name} | {time.perf_counter() - start:.1f} | {result} |")
