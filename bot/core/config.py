"""Settings: the repository's `.github/gatecrew.toml`, and the operator's policy."""

import tomllib
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, NonNegativeInt, ValidationError

from bot.core.budget import PRICES, Cap
from bot.core.commands import Commands, Folders
from bot.core.errors import GatecrewError
from bot.core.globs import Globs
from bot.core.scan import AnalysisConfig
from bot.core.subjects import Hold
from bot.core.values import RoleName, Value, explain

CONFIG_PATH = ".github/gatecrew.toml"
DEFAULT_MODEL = "claude-opus-5-6"


def _priced(model: str) -> str:
    if model not in PRICES:
        raise ValueError(f"no price is known for {model!r}; use one of {', '.join(PRICES)}")
    return model


ModelName = Annotated[str, AfterValidator(_priced)]
Effort = Literal["low", "medium", "high", "xhigh", "max"]


class FlowConfig(Value):
    hold_after: tuple[Hold, ...] = ()
    protected: Globs = ()
    design_system: Globs = ()


class ReviewConfig(Value):
    mode: Literal["blocking", "advisory"] = "blocking"
    language: str = "English"
    skip: Globs = ()
    max_inline_minor: NonNegativeInt = 5


class RepositoryConfig(Value):
    review: ReviewConfig = ReviewConfig()
    flow: FlowConfig = FlowConfig()
    commands: Commands = Commands()
    folders: Folders = Field(default_factory=dict)
    analysis: AnalysisConfig = AnalysisConfig()
    models: dict[RoleName, ModelName] = Field(default_factory=dict)


class Policy(Value):
    models: dict[RoleName, ModelName]
    review_cap: Cap
    feature_cap: Cap


def parse_config(content: bytes) -> RepositoryConfig:
    try:
        return RepositoryConfig.model_validate(tomllib.loads(content.decode("utf-8-sig")))
    except ValidationError as error:
        reason = explain(error)
    except UnicodeDecodeError:
        reason = "it is not saved as UTF-8"
    except tomllib.TOMLDecodeError as error:
        reason = str(error)
    raise GatecrewError(f"{CONFIG_PATH} is not valid: {reason}. Correct it on the default branch.")
