from datetime import UTC, datetime, timedelta

from bot.core.redelivery import OVERLAP, PAUSES, Attempt, is_due, missed, settled_before

START = datetime(2027, 1, 1, tzinfo=UTC)


def attempt(guid, minute, status, is_repeat=False):
    return Attempt(minute, guid, START + timedelta(minutes=minute), status, is_repeat)


def test_only_deliveries_that_no_attempt_made_are_missed_and_the_oldest_comes_first():
    log = [
        attempt("late", 9, 503),
        attempt("healed", 8, 202, is_repeat=True),
        attempt("unsigned", 7, 401),
        attempt("malformed", 6, 400),
        attempt("given up", 5, 502, is_repeat=True),
        attempt("timed out", 4, 0),
        attempt("healed", 3, 502),
    ]

    assert [each[0].guid for each in missed(log)] == ["timed out", "unsigned", "late"]
    assert settled_before(log) == START + timedelta(minutes=4)


def test_one_that_always_fails_is_given_up_and_the_mark_moves_on():
    log, mark = [attempt("bad", 0, 500)], START
    for minute in range(5, 3 * 24 * 60, 5):
        log.append(attempt(f"good {minute}", minute, 202))
        read = [each for each in log if each.at >= mark]
        if any(is_due(each, log[-1].at) for each in missed(read)):
            log.append(attempt("bad", minute, 500, is_repeat=True))
        mark = max(mark, settled_before(read))

    assert sum(each.is_repeat for each in log) == len(PAUSES)
    assert mark == log[-1].at - OVERLAP
