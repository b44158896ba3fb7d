import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.patience import Fault, ModelOutageError, Patience

BUSY, BROKEN = Fault(reason="Busy."), Fault(reason="Broken.", is_billed=True)


def waits(seconds, faults):
    """Up to the fault at which patience ends."""
    found = []
    with pytest.raises(ModelOutageError):
        found.extend(Patience(seconds).wait_after(faults[: n + 1]) for n in range(len(faults)))
    return found


def test_waits_double_up_to_a_minute_and_end_at_the_total():
    assert waits(900, [BUSY] * 30) == [1, 2, 4, 8, 16, 32, *[60] * 13, 57]


def test_billed_faults_get_two_more_tries_further_apart():
    assert waits(900, [BROKEN, BROKEN, BUSY, BROKEN]) == [10, 20, 4]


def test_retry_after_is_obeyed_while_it_fits():
    assert waits(900, [BUSY.but(retry_after=400)] * 3) == [400, 400]


@given(
    st.sampled_from([0, 0.5, 60, 900]),
    st.lists(st.builds(Fault, retry_after=st.floats(0, 1000), is_billed=st.booleans())),
)
def test_no_mix_of_faults_outlasts_patience_or_is_tried_too_soon(seconds, faults):
    found = waits(seconds, [*faults, *[BUSY] * 30])

    assert sum(found) <= seconds + 1e-6
    assert all(wait >= fault.retry_after for wait, fault in zip(found, faults, strict=False))
