"""What is kept of a job's log, and when two logs show the same errors."""

import random
import time

import pytest

from bot.core.ci_logs import errors_in, excerpt
from tests.support.job_logs import cargo_log, go_log, jest_log, job_log, pytest_log, tsc_log

TELLING = {
    pytest_log: ["Run pytest", ">       assert total(cart) == 10", "test_cart.py:12", "1 failed"],
    jest_log: ["Run npm test", "● Cart \u203a rounds", "Received: 9", "src/cart.test.js:12:23"],
    go_log: ["Run go test", "cart_test.go:12: Total() = 9, want 10", "--- FAIL: Test_rounds"],
    cargo_log: ["Run cargo test", "panicked at src/cart.rs:12:9", " right: 10"],
    tsc_log: ["Run npx tsc", "src/cart.ts(12,7): error TS2339: Property 'rounds'"],
}
NOISE = ["2027-01-02T", "\x1b", "[31m", "##[", "\r", "LD_LIBRARY_PATH", "mirror", "git version"]


@pytest.mark.parametrize("log", TELLING)
def test_the_error_is_kept_and_the_noise_is_not(log):
    text = excerpt(log("rounds"), 6000)

    assert [words for words in TELLING[log] if words not in text] == []
    assert [words for words in NOISE if words in text] == []
    assert len(text) < 3500


@pytest.mark.parametrize("log", TELLING)
def test_of_many_errors_the_first_and_the_ending_are_kept(log):
    text = excerpt(log(*(f"case_{n}_" for n in range(500))), 6000)

    assert "case_0_" in text
    assert text.endswith("exit code 1.")
    assert 5000 < len(text) <= 6000


@pytest.mark.parametrize("log", TELLING)
def test_only_a_new_failure_is_a_new_error(log):
    base = errors_in(log("case1", "case2"))

    assert not errors_in(log("case1", "case2", passing=320, n=47)) - base
    assert not errors_in(log("case2", n=47)) - base
    assert errors_in(log("case1", "case3")) - base


def test_the_same_error_in_one_more_place_is_new():
    assert errors_in(tsc_log("tax", "tax")) - errors_in(tsc_log("tax"))


def test_an_unknown_tool_is_known_by_its_step_and_its_last_words():
    base = errors_in(job_log("make tidy", "would reformat a.c"))

    assert not errors_in(job_log("make tidy", "would reformat a.c", clock="10:00:00")) - base
    assert errors_in(job_log("make tidy", "would reformat a.c\nwould reformat b.c")) - base
    assert errors_in(job_log("make all", "would reformat a.c")) - base
    assert "line 150\n" in excerpt(job_log("x", "\n".join(f"line {n}" for n in range(300))), 6000)


def test_any_log_gives_plain_lines_of_its_own_in_order_within_the_limit():
    chance = random.Random(5)
    starts = [
        "",
        "",
        "",
        "E   ",
        "FAILED ",
        "##[error]",
        "##[group]Run ",
        "##[endgroup]",
        "\x1b[1m",
    ]
    for _ in range(300):
        lines = [
            f"{chance.choice(starts)}<{n}>" + "é\x07 " * chance.choice([0, 3, 30, 300])
            for n in range(chance.randrange(120))
        ]
        limit = chance.choice([0, 10, 100, 1000, 6000])

        text = excerpt("\n".join(lines), limit)

        numbers = [int(part.partition(">")[0]) for part in text.split("<")[1:]]
        assert len(text) <= limit
        assert numbers == sorted(set(numbers))
        assert not {"\x1b", "\x07"} & set(text)


@pytest.mark.parametrize("piece", ["a", " ", "_", "1", "a.", "1:", "\x1b[1", "\r", "E   x\n"])
@pytest.mark.parametrize("width", [390, 300_000])
def test_no_log_is_slow(piece, width):
    log = f"error: {piece * (width // len(piece))}!\n" * (300_000 // width)
    started = time.process_time()

    excerpt(log, 6000)
    errors_in(log)

    assert time.process_time() - started < 3
