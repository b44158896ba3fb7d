from tests.server.conftest import environment, launch
from tests.stories.conftest import stages

__all__ = ["environment", "launch", "stages"]
