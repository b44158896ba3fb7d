"""kill -9, again and again within one story, which must end as it does when left alone."""

from functools import cache
from itertools import count, product
from math import inf
from random import Random

import pytest

from tests.chaos.audit import audit
from tests.chaos.launcher import Doom
from tests.chaos.stage import Stage
from tests.chaos.stories import detours, feature, review

pytestmark = pytest.mark.usefixtures("sandbox")

# By test: its arguments, their values in `make test`, and their values in `make chaos`.
SIZES = {
    "test_at_every_kind_of_boundary": (
        "story, side",
        [(review, "after")],
        list(product([review, feature, detours], ["before", "after"])),
    ),
    "test_with_every_workspace_lost": ("story", [review], [review, feature]),
    "test_at_random_points": ("story, wanted", [(feature, 5)], [(review, 50), (feature, 50)]),
}


def pytest_generate_tests(metafunc):
    names, short, full = SIZES[metafunc.function.__name__]
    metafunc.parametrize(
        names, short if metafunc.config.getoption("--seed", None) is None else full
    )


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

    def play(story, fate, **options):
        expected = calm(story)
        with Stage(tmp_path / str(next(numbers)), fate, dice, **options) as stage:
            story(stage)
            outcome = audit(stage)
        breaches = outcome.breaches(expected)
        record_property("kills", len(outcome.kills))
        for column, found in breaches.items():
            record_property(column, len(found))
        assert not any(breaches.values()), f"{breaches}\nThe journal and log are in {stage.folder}"
        return outcome

    return play


def at(boundaries, visits):
    return lambda stage: Doom(boundaries, visits, set(map(tuple, stage.noted("killed"))))


def test_at_every_kind_of_boundary(story, side, survive):
    outcome = survive(story, at(side, visits=1))

    reached = {each for each in outcome.boundaries if each.startswith(side)}
    assert {boundary for boundary, _ in outcome.kills} == reached
    # These show that the launcher's wrappers still catch what the product does.
    kinds = ("step model", "step push", "starting an agent for a job", "enqueueing for a webhook")
    assert {f"{side} {kind}" for kind in kinds} <= reached


def test_with_every_workspace_lost(story, survive):
    """The scripted developer looks for its edits, and a commit has to be made again."""
    outcome = survive(story, at("after step (tool|push)$", visits=inf), odds_of_loss=1)

    assert {boundary for boundary, _ in outcome.kills} == {"after step tool", "after step push"}


def test_at_random_points(story, wanted, calm, survive, seed):
    dice, kills = Random(seed), 0
    mean_gap = calm(story).steps // (wanted + 3)  # a little short, so one play mostly suffices

    def fate(stage):
        if kills + len(stage.noted("killed")) >= wanted:
            return Doom()
        # From a millisecond to a third of a second: inside quick steps, and deep in slow ones.
        return Doom(steps=dice.randint(1, 2 * mean_gap), seconds=10 ** dice.uniform(-3, -0.5))

    while kills < wanted:
        kills += len(survive(story, fate).kills)
