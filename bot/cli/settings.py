"""The operator's settings, read from the environment once and then passed down."""

from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field, SecretStr, TypeAdapter, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from bot.core.budget import Cap
from bot.core.config import DEFAULT_MODEL, ModelName, Policy
from bot.core.errors import GatecrewError
from bot.core.patience import Patience
from bot.core.registries import destination
from bot.core.values import Json, RoleName, explain
from bot.model.prices import read_prices

SERVER_PATIENCE_SECONDS = 900


def _with_a_host(address: str) -> str:
    if not destination(address):
        raise ValueError("must be a web address, such as https://host.example:8443")
    return address


Dollars = Annotated[float, Field(gt=0, allow_inf_nan=False)]
WebAddress = Annotated[str, Field(pattern=r"^https?://"), AfterValidator(_with_a_host)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        alias_generator=lambda name: (name if "anthropic" in name else f"gatecrew_{name}").upper(),
        env_ignore_empty=True,
        str_strip_whitespace=True,
        frozen=True,
    )

    anthropic_api_key: SecretStr | None = None
    anthropic_base_url: WebAddress | None = None

    app_id: str | None = None
    private_key: SecretStr | None = None
    webhook_secret: SecretStr | None = None
    github_url: WebAddress = "https://api.github.com"
    url: WebAddress | None = None
    password: SecretStr | None = None
    log_format: Literal["text", "json"] | None = None
    home: Path = Path("~/.local/share/gatecrew")
    database_url: str | None = None
    toolchains: str = ""
    registries: str | None = None
    sandbox_memory_gb: Annotated[float, Field(ge=0.1, le=1024)] = 4
    sandbox_disk_gb: Annotated[float, Field(ge=0.1, le=1024)] = 10
    keep_days: Annotated[int, Field(ge=7, le=36500)] = 90
    quiet_seconds: Annotated[float, Field(ge=0, le=600)] = 5

    analyst_model: ModelName = DEFAULT_MODEL
    architect_model: ModelName = DEFAULT_MODEL
    developer_model: ModelName = DEFAULT_MODEL
    critic_model: ModelName = DEFAULT_MODEL
    reviewer_model: ModelName = DEFAULT_MODEL
    qa_model: ModelName = DEFAULT_MODEL
    verifier_model: ModelName = DEFAULT_MODEL
    review_budget: Dollars = 5
    feature_budget: Dollars = 50
    daily_budget: Dollars = 200
    prices: Path | None = None
    model_patience_seconds: Annotated[float, Field(ge=0, le=86400)] | None = None

    @property
    def data_folder(self) -> Path:
        return self.home.expanduser().resolve()

    @property
    def app_file(self) -> Path:
        """Where the first run keeps the App that it has created."""
        return self.data_folder / "app.json"

    @property
    def has_app(self) -> bool:
        """Whether any of its credentials is there."""
        return any(
            each is not None for each in (self.app_id, self.private_key, self.webhook_secret)
        )

    @property
    def policy(self) -> Policy:
        return self.policy_with(patience=SERVER_PATIENCE_SECONDS)

    def policy_with(self, patience: float) -> Policy:
        """`patience` holds unless the operator has set their own."""
        prices, seconds = read_prices(self.prices), self.model_patience_seconds
        models = {role: getattr(self, f"{role}_model") for role in get_args(RoleName)}
        for role, model in models.items():
            prices.of(model, named_by=f"GATECREW_{role.upper()}_MODEL")
        return Policy(
            models=models,
            prices=prices,
            patience=Patience(patience if seconds is None else seconds),
            review_cap=Cap(usd=self.review_budget, setting="GATECREW_REVIEW_BUDGET"),
            feature_cap=Cap(usd=self.feature_budget, setting="GATECREW_FEATURE_BUDGET"),
        )

    @property
    def daily_cap(self) -> Cap:
        return Cap(usd=self.daily_budget, setting="GATECREW_DAILY_BUDGET")

    @property
    def secrets(self) -> list[str]:
        given = (self.anthropic_api_key, self.webhook_secret, self.password)
        return [secret.get_secret_value() for secret in given if secret]

    @property
    def key_file(self) -> Path | None:
        key = self.private_key.get_secret_value() if self.private_key else ""
        return Path(key).expanduser() if key and "PRIVATE KEY" not in key else None


def read_settings() -> Settings:
    try:
        given = Settings()
    except ValidationError as error:
        raise GatecrewError(f"Correct this in the environment. {explain(error)}") from None
    try:
        return _with_stored_app(given)
    except (FileNotFoundError, NotADirectoryError):
        return given
    except OSError as error:
        raise GatecrewError(
            f"{given.app_file} cannot be read ({error.strerror}). "
            "Run Gatecrew as its owner, or set GATECREW_HOME."
        ) from None
    except ValidationError as error:
        raise GatecrewError(f"Correct or restore {given.app_file}. {explain(error)}") from None


def _with_stored_app(given: Settings) -> Settings:
    """The environment wins. If it names another App, nothing of the stored one applies."""
    text = given.app_file.read_text(encoding="utf-8-sig", errors="replace")
    stored: Json = TypeAdapter(dict[str, str]).validate_json(text)
    if given.app_id not in (None, stored.get("GATECREW_APP_ID")):
        return given
    overrides = given.model_dump(by_alias=True, exclude_unset=True)
    return Settings(**(stored | overrides))


def required(value: SecretStr | str | None, name: str, what: str) -> str:
    text = value.get_secret_value() if isinstance(value, SecretStr) else value
    if not text or not text.strip():
        raise GatecrewError(f"{name} is not set. Set it to {what}.")
    return text
