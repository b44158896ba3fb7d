"""kill -9, again and again within one story, which must end as it does when left alone."""

from functools import cache
from itertools import count
from random import Random

import pytest

from tests.chaos.audit import audit
from tests.chaos.launcher import Doom
from tests.chaos.stage import Stage
from tests.chaos.stories import feature, review

pytestmark = pytest.mark.usefixtures("sandbox")
each_story = pytest.mark.parametrize("story", [review, feature])


@pytest.fixture
def is_full(request):
    return request.config.getoption("--seed", None) is not None


@pytest.fixture
def seed(request):
    return f"{request.config.getoption('--seed', 0)} {request.node.name}"


@pytest.fixture(scope="module")
def calm(tmp_path_factory):
    @cache
    def left_alone(story):
        with Stage(tmp_path_factory.mktemp("calm") / "run", lambda _: Doom(), Random(0)) as stage:
            story(stage)
            outcome = audit(stage)
        assert not any(outcome.breaches(outcome).values()), outcome.breaches(outcome)
        assert outcome.published["check: success"] == 1, outcome.published
        return outcome

    return left_alone


@pytest.fixture
def survive(calm, seed, tmp_path, record_property):
    """Plays a story under a fate, and fails on any breach."""
    numbers, dice = count(), Random(seed)

    def play(story, fate):
        expected = calm(story)
        with Stage(tmp_path / str(next(numbers)), fate, dice) as stage:
            story(stage)
            outcome = audit(stage)
        breaches = outcome.breaches(expected)
        record_property("kills", len(outcome.kills))
        for column, found in breaches.items():
            record_property(column, len(found))
        assert not any(breaches.values()), f"{breaches}\nThe journal and log are in {stage.folder}"
        return outcome

    return play


@each_story
def test_at_every_kind_of_boundary(story, calm, survive, is_full):
    visits = 2 if is_full else 1
    # The short form leaves to the review all that a feature shares with it.
    shared = calm(review).boundaries if story is feature and not is_full else set()

    def fate(stage):
        return Doom(visits, {*map(tuple, stage.noted("killed")), *((each, "") for each in shared)})

    outcome = survive(story, fate)

    assert {boundary for boundary, _ in outcome.kills} == outcome.boundaries - shared
    steps = {name for name in calm(story).boundaries if " step " in name}
    assert steps <= outcome.boundaries


@each_story
def test_at_random_points(story, calm, survive, is_full, seed):
    wanted, dice, kills = 50 if is_full else 4, Random(seed), 0
    mean_gap = calm(story).steps // min(wanted, 25)

    def fate(stage):
        if kills + len(stage.noted("killed")) >= wanted:
            return Doom()
        # From a millisecond to a third of a second: inside quick steps, and deep in slow ones.
        return Doom(steps=dice.randint(1, 2 * mean_gap), seconds=10 ** dice.uniform(-3, -0.5))

    while kills < wanted:
        kills += len(survive(story, fate).kills)
