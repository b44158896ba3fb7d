"""Settings: the repository's `.github/gatecrew.toml`, and the operator's policy."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, ValidationError

from bot.core.budget import Account, Amount, Cap, Prices
from bot.core.commands import Commands, Folders
from bot.core.config_faults import faults_in, syntax_fault
from bot.core.config_schema import schema_of
from bot.core.errors import GatecrewError
from bot.core.globs import Globs
from bot.core.patience import Patience
from bot.core.scan import AnalysisConfig
from bot.core.subjects import Hold
from bot.core.values import Json, RoleName, Value

CONFIG_PATH = ".github/gatecrew.toml"
DEFAULT_MODEL = "claude-opus-5-6"
FEATURE_ACCOUNT = "feature"
MAX_CONFIG_BYTES = 64_000
_MOST_DOTS = 500  # on a line, since tomllib's time grows with the square of a key's parts
# Validators of JSON Schema do not agree on how to say "a letter", so this names what is not one.
_LANGUAGE = r"^(?![ ()-])[^\x00-\x1f!-'*-,.-@\[-`{-\xa0]{1,40}$"


def _names_a_language(name: str) -> str:
    """It goes into a prompt. Many scripts write their vowels as marks, rather than letters."""
    is_words = all(each in " -()" or unicodedata.category(each)[0] in "LM" for each in name)
    if not (is_words and re.match(_LANGUAGE, name)):
        raise ValueError(
            'must be a name or a tag, such as "Portuguese (Brazil)" or "pt-BR": '
            "at most 40 letters, plain spaces, hyphens and round brackets"
        )
    return name


ModelName = Annotated[
    str,
    Field(
        description="The model for the {key} role. The operator must know its price.",
        max_length=200,
        examples=[DEFAULT_MODEL],
    ),
]
Effort = Literal["low", "medium", "high", "xhigh", "max"]


class FlowConfig(Value):
    hold_after: tuple[Hold, ...] = Field(
        default=(), description="The documents after which the full flow waits for approval."
    )
    protected: Globs = Field(
        default=(), description="Paths, as in .gitignore, that an agent changes only with approval."
    )
    design_system: Globs = Field(
        default=(),
        description="The files that the reviewer reads when UI files change. "
        "By default they are found by name.",
    )


class ReviewConfig(Value):
    mode: Literal["blocking", "advisory"] = Field(
        default="blocking", description="Whether findings can fail the check, or only advise."
    )
    language: Annotated[str, AfterValidator(_names_a_language)] = Field(
        default="English",
        description="The name or tag of the language that findings are written in.",
        json_schema_extra={"pattern": _LANGUAGE},
    )
    skip: Globs = Field(default=(), description="Files, as in .gitignore, that are not to be read.")
    max_inline_minor: int = Field(
        default=5,
        ge=0,
        strict=True,
        description="How many minor findings are posted on their lines. The rest are folded away.",
    )


class BudgetConfig(Value):
    review: Amount | None = Field(
        default=None, description="The cap for one commit's review, a question or a report."
    )
    feature: Amount | None = Field(
        default=None, description="The cap for a feature, or the fixes to one pull request."
    )
    daily: Amount | None = Field(
        default=None, description="The cap for all work on this repository in a UTC day."
    )

    def cap(self, name: Literal["review", "feature", "daily"]) -> Cap | None:
        usd = getattr(self, name)
        return Cap(usd=usd, setting=f"budget.{name} in {CONFIG_PATH}") if usd else None


class RepositoryConfig(Value):
    """Gatecrew's settings for one repository, in .github/gatecrew.toml."""

    review: ReviewConfig = Field(default=ReviewConfig(), description="How changes are reviewed.")
    flow: FlowConfig = Field(default=FlowConfig(), description="How an issue becomes a change.")
    commands: Commands = Field(
        default=Commands(), description="How the project is set up, built and tested."
    )
    folders: Folders = Field(
        default_factory=dict, description="Folders that have commands of their own, by path."
    )
    analysis: AnalysisConfig = Field(default=AnalysisConfig(), description="Static analysis.")
    budget: BudgetConfig = Field(
        default=BudgetConfig(),
        description="Spend caps in US dollars. They can only lower the operator's.",
    )
    models: dict[RoleName, ModelName] = Field(
        default_factory=dict, description="A model for any role, in place of the operator's."
    )


class Policy(Value):
    models: dict[RoleName, ModelName]
    review_cap: Cap
    feature_cap: Cap
    prices: Prices
    patience: Patience

    def models_under(self, config: RepositoryConfig) -> dict[RoleName, str]:
        for role, model in config.models.items():
            self.prices.of(model, named_by=f"models.{role} in {CONFIG_PATH}")
        return self.models | config.models

    def account(self, config: RepositoryConfig, run: str, name: str, phase: str) -> Account:
        """All but a feature's are held to the review cap."""
        budget = config.budget
        if name == FEATURE_ACCOUNT:
            cap = self.feature_cap.lowered(budget.cap("feature"))
        else:
            cap = self.review_cap.lowered(budget.cap("review"))
        return Account(run=run, name=name, cap=cap, phase=phase, daily_cap=budget.cap("daily"))


def config_schema() -> Json:
    return schema_of(RepositoryConfig)


def parse_config(content: bytes) -> RepositoryConfig:
    if len(content) > MAX_CONFIG_BYTES:
        raise _invalid(f"It is over {MAX_CONFIG_BYTES:,} bytes.")
    try:
        text = content.decode("utf-8-sig")
        return RepositoryConfig.model_validate(_table(text))
    except UnicodeDecodeError:
        raise _invalid("It is not saved as UTF-8.") from None
    except ValidationError as error:
        raise _invalid(*faults_in(text, error, config_schema())) from None


def asks_for_advisory(content: bytes) -> bool:
    """Whatever else is wrong with the file, since a typo must not start blocking merges."""
    text = content[:MAX_CONFIG_BYTES].decode("utf-8-sig", errors="replace")
    modes = []
    for table in _legible(text):
        match table:
            case {"review": {"mode": mode}}:
                modes.append(mode)
    return bool(modes) and all(mode == "advisory" for mode in modes)


def _legible(text: str) -> Iterator[Json]:
    """The whole file or, if it is not TOML, each line that is, under its table's header."""
    try:
        yield _table(text)
    except GatecrewError:
        header = ""
        for line in map(str.strip, text.splitlines()):
            if line.startswith("["):
                header = line
            elif "mode" in line and "." not in header:
                with suppress(GatecrewError):
                    yield _table(f"{header}\n{line}")


def _table(text: str) -> Json:
    for number, line in enumerate(text.split("\n"), start=1):
        if line.count(".") > _MOST_DOTS:
            raise _invalid(f"Line {number} is too long. Spread it over several.")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise _invalid("Its brackets are nested too deeply.") from None
    except ValueError as error:
        raise _invalid(syntax_fault(text, str(error))) from None


def _invalid(*faults: str) -> GatecrewError:
    listed = "".join(f"\n- {fault}" for fault in faults)
    return GatecrewError(f"{CONFIG_PATH} is not valid. Correct it on the default branch.\n{listed}")
