"""`gatecrew review --pr`: a pull request on GitHub, with a plain token and no clone."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import AliasChoices, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from bot.cli import local, reports
from bot.cli.settings import Settings, required
from bot.cli.terminal import Progress, TerminalPublisher
from bot.cli.wiring import private_folder
from bot.core.errors import GatecrewError
from bot.core.outbox import Round
from bot.core.pull_address import PullAddress, parse_pull_address
from bot.core.run import Run
from bot.core.secrets import keep_secret
from bot.core.values import Request, explain
from bot.flows.visit import Visit
from bot.github.repository import GitHubRepository
from bot.github.token import TokenAccess, TokenHolder
from bot.workspace import upkeep
from bot.workspace.remote import Remote
from bot.workspace.repository import Repository


class TokenSettings(BaseSettings):
    model_config = SettingsConfigDict(
        alias_generator=str.upper, env_ignore_empty=True, str_strip_whitespace=True, frozen=True
    )

    token: SecretStr = Field(
        SecretStr(""), validation_alias=AliasChoices("GITHUB_TOKEN", "GH_TOKEN")
    )

    @field_validator("token")
    @classmethod
    def _kept_secret(cls, token: SecretStr) -> SecretStr:
        if not re.fullmatch(r"[!-~]*", token.get_secret_value()):
            raise ValueError("a token has no spaces, line breaks or accents")
        keep_secret([token.get_secret_value()])
        return token

    def holder(self, api_url: str, *, posting: bool) -> TokenHolder:
        if posting:
            required(self.token, "GITHUB_TOKEN", "a token that may write to pull requests")
        return TokenHolder(api_url, self.token.get_secret_value())


S = TypeVar("S", bound=TokenSettings)


def from_environment(shape: type[S], advice: str = "Correct this in the environment.") -> S:
    try:
        return shape()
    except ValidationError as error:
        raise GatecrewError(f"{advice} {explain(error)}") from None


@dataclass(frozen=True, kw_only=True)
class VisitPublisher(TerminalPublisher):
    """Holds each round back, so that a refused post cannot cost the result that was paid for."""

    github: GitHubRepository
    held: list[tuple[Run, Round]] = field(default_factory=list)

    def linked_issues(self, run: Run) -> tuple[Request, ...]:
        return self.github.linked_issues(run.request.body)

    def post(self, run: Run, round_: Round) -> None:
        self.held.append((run, round_))


class PullReview:
    def __init__(self, place: local.Workplace, visit: Visit) -> None:
        self._place, self._visit = place, visit
        self.position, self.pull, self.github = visit.position, visit.pull, visit.github
        self._publisher = VisitPublisher(
            self.position, place.remote, place.progress, github=visit.github
        )

    def judge(self, *, recalling: bool) -> reports.Result:
        span, visit = self.position.span, self._visit
        if not self._place.repository.changed_paths(span.base, span.head):
            raise GatecrewError(f"Nothing to review: #{visit.number} changes no file.")
        run = visit.resumed_run() if recalling else visit.first_run()
        return self._place.play(run, self._publisher)

    def post(self) -> None:
        progress = self._place.progress
        for run, round_ in self._publisher.held:
            is_new = self._visit.post(run, round_, progress.ledger.settled_usd)
            progress("harness", "posted the review" if is_new else "nothing new to post")


@contextmanager
def visiting(settings: Settings, holder: TokenHolder, address: PullAddress) -> Iterator[PullReview]:
    policy, progress = settings.policy_with(patience=local.PATIENCE_SECONDS), Progress()
    origin = holder.origin_of(*address)
    private_folder(settings)
    folder = local.folder_for(settings, origin.clone_url)
    upkeep.keep(path := folder / "mirror.git")
    mirror = Repository.at(path)
    access = TokenAccess(origin, holder.token) if holder.token else None
    remote = Remote(mirror, origin.clone_url, access)
    place = local.Workplace(settings, policy, folder, mirror, remote, progress)
    with closing(GitHubRepository(holder, origin)) as github:
        progress("harness", f"fetching {origin.name}#{address.number}")
        yield PullReview(place, Visit(github, remote, address.number))


def review(settings: Settings, url: str, form: str, *, post: bool) -> int:
    address = parse_pull_address(url, settings.github_url)
    holder = from_environment(TokenSettings).holder(settings.github_url, posting=post)
    with visiting(settings, holder, address) as pull:
        status = local.report(pull.judge(recalling=post), form)
        if post:
            pull.post()
    return status
