"""The key, the prices and each role's model. Nothing here is billed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import get_args

from bot.cli.doctor.attempts import attempt
from bot.cli.settings import Settings, required
from bot.core.checkup import Check, skipped
from bot.core.config import CONFIG_PATH
from bot.core.errors import GatecrewError, OutageError
from bot.core.values import RoleName
from bot.model.client import Model


def model_checks(settings: Settings) -> Iterator[Check]:
    if (yield from attempt("Prices", lambda: settings.policy)):
        yield Check("Prices", "ok", "Each role's model has one, so spend can be capped.")
    models = {role: getattr(settings, f"{role}_model") for role in get_args(RoleName)}
    checks = yield from attempt("Key", lambda: _tried(settings, models, "GATECREW_{ROLE}_MODEL"))
    if checks:
        yield Check("Key", "ok", "The service accepts ANTHROPIC_API_KEY.")
    yield from checks or skipped(["Models"], "a key that the service accepts")


def configured_model_checks(settings: Settings, models: Mapping[RoleName, str]) -> list[Check]:
    try:
        return _tried(settings, models, f"`models.{{role}}` in {CONFIG_PATH}") if models else []
    except GatecrewError:
        return skipped(["Models"], "a key that the service accepts")


def _tried(settings: Settings, models: Mapping[RoleName, str], setting: str) -> list[Check]:
    key = required(settings.anthropic_api_key, "ANTHROPIC_API_KEY", "a key from the Claude Console")
    if not (key.isascii() and key.isprintable()):
        raise GatecrewError("ANTHROPIC_API_KEY holds a character that no key has. Copy it again.")
    client, roles = Model(key, settings.anthropic_base_url), defaultdict(list)
    for role, model in models.items():
        roles[model].append(role)
    try:
        return [_judge(name, roles[name], client.objection_to(name), setting) for name in roles]
    except OutageError as error:
        raise GatecrewError(f"{error} It may pass, so try again in a minute.") from None


def _judge(model: str, roles: list[RoleName], objection: str | None, setting: str) -> Check:
    if objection is None:
        return Check("Models", "ok", f"{model} is available, for: {', '.join(roles)}.")
    settings = ", ".join(setting.format(role=role, ROLE=role.upper()) for role in roles)
    return Check(
        "Models",
        "failed",
        f"The service refuses {model} ({objection}). "
        f"See to that in the Claude Console, or name another model in {settings}.",
    )
