import pytest

from tests.support.feature import PROJECT, Stages


@pytest.fixture
def stages(world, cast, sandbox):
    """The repository's test runs now name their tests and measure coverage."""
    world.maintainer.pushes("main", PROJECT)
    return Stages(cast)
