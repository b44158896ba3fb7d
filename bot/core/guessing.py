"""How fast the password may be guessed."""

import re
from math import ceil

FREE_GUESSES = 10
SECONDS_PER_GUESS = 10


def is_beyond_guessing(password: str) -> bool:
    """Whether it has the form of 128 random bits, as a generated one does."""
    return bool(re.fullmatch("[0-9a-f]{32,}", password)) and len(set(password)) >= 8


def after_wrong_guess(paid_off_at: float, now: float) -> float:
    """Each wrong guess is a debt, which time pays off."""
    return max(paid_off_at, now) + SECONDS_PER_GUESS


def seconds_to_wait(paid_off_at: float, now: float) -> int:
    return max(0, ceil(paid_off_at - now - (FREE_GUESSES - 1) * SECONDS_PER_GUESS))
