import pytest

from bot.core.circling import course, fingerprint


def advice(turns):
    """One letter for each turn: `.` to go on, `w` to warn, `s` to stop."""
    so_far = turns.split()
    letters = {"go on": ".", "warn": "w", "stop": "s"}
    return "".join(letters[course(so_far[: n + 1])] for n in range(len(so_far)))


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ("a a a a a a a", "...w..s"),
        ("a b a b a b a b a", ".....w..s"),
        ("a b c a b c a b c a b", ".......w..s"),
        ("ab ba a b ab ba a", "...w..s"),
        ("a a a a b a", "...w.."),
        ("a b c d e f a b c d e f", "............"),
        ("ab ac ad ae af ag ah", "......."),
    ],
)
def test_only_turns_that_bring_nothing_new_count(turns, expected):
    assert advice(turns) == expected


def ran(output, tree="tree", command="make test"):
    return fingerprint("run", {"command": command}, output, tree)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("==== 1 failed in 9.98s ====", "=== 1 failed in 10.02s ==="),
        ("real\t0m59.1s", "real\t1m0.3s"),
        ("x adds (3 ms)\nTook 2 seconds", "x adds (12 ms)\nTook 1 second"),
        ("# duration_ms 41.5", "# duration_ms 7"),
        ("logs/2026-01-02T09_59_58_120Z.log", "logs/2026-01-02T10_00_03_007Z.log"),
        ("09:59:58 <A at 0x7f3a12bc> /tmp/tmpab1", "10:00:03 <A at 0x7f99e0d0> /tmp/tmpz_9"),
    ],
)
def test_timings_make_no_result_new(first, second):
    assert ran(first) == ran(second)


def test_another_count_command_or_state_of_the_files_does():
    first = "2 failed, 3 skipped in 1s"
    others = [ran("1 failed, 3 skipped in 1s"), ran("2 failed, 4 skipped in 1s")]

    assert ran(first) not in [*others, ran(first, tree="edited"), ran(first, command="make")]
