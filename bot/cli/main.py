"""The `gatecrew` command. Each one imports what it needs, so that `--help` is instant."""

import logging
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bot.core.errors import GatecrewError
from bot.core.text import printable

if TYPE_CHECKING:
    from bot.cli.settings import Settings

NO_VERDICT = 2

app = typer.Typer(
    help="Agents that build, review and fix changes, through gates.",
    no_args_is_help=True,
    add_completion=False,
)
Repo = Annotated[Path, typer.Option(metavar="DIR", help="The git repository.")]
Form = Annotated[Literal["text", "json"], typer.Option("--format", help="The result's form.")]


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")] = 8080,
) -> None:
    """Run the GitHub App."""
    with _command() as settings:
        from bot.cli.serve import serve_until_stopped

        serve_until_stopped(settings, host, port)


@app.command()
def worker() -> None:
    """Share the App's work, through PostgreSQL, and take no webhooks."""
    with _command() as settings:
        from bot.cli.serve import work_until_stopped

        work_until_stopped(settings)


@app.command()
def doctor(
    repo: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A clone whose config and tests to check too."),
    ] = None,
) -> None:
    """Check the set-up, and say how to mend each fault. Exits with 0 if there is none, else 1."""
    with _command(failure=1) as settings:
        from bot.cli.doctor import examine

        status = examine(settings, repo)
    raise typer.Exit(status)


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="Where to write it.")]) -> None:
    """Save the database, even while the server runs."""
    with _command() as settings:
        from bot.cli.backup import back_up

        back_up(settings, file)


@app.command()
def restore(file: Annotated[Path, typer.Argument(help="What `backup` wrote.")]) -> None:
    """Fill an empty database from a backup."""
    with _command() as settings:
        from bot.cli.backup import restore_from

        restore_from(settings, file)


@app.command()
def review(
    repo: Repo = Path(),
    base: Annotated[
        str | None,
        typer.Option(
            metavar="REF", help="What to compare with.", show_default="the default branch"
        ),
    ] = None,
    head: Annotated[
        str | None,
        typer.Option(metavar="REF", help="What to review.", show_default="the working tree"),
    ] = None,
    form: Annotated[
        Literal["text", "json", "sarif"], typer.Option("--format", help="The result's form.")
    ] = "text",
    pr: Annotated[
        str | None, typer.Option(metavar="URL", help="A pull request to review instead.")
    ] = None,
    post: Annotated[
        bool, typer.Option("--post", help="Post the review on that pull request.")
    ] = False,
) -> None:
    """Review a change. Exits with 0 if approved, 1 if blocked, 2 with no verdict."""
    if pr is not None and (base or head or repo != Path()):
        raise typer.BadParameter("it cannot go with --repo, --base or --head", param_hint="--pr")
    if post and pr is None:
        raise typer.BadParameter("it needs --pr", param_hint="--post")
    with _command() as settings:
        if pr is None:
            from bot.cli import local

            status = local.review(settings, repo, base, head, form)
        else:
            from bot.cli import pull_request

            status = pull_request.review(settings, pr, form, post=post)
    raise typer.Exit(status)


@app.command()
def action() -> None:
    """In GitHub Actions, review the event's pull request and post it. Exits as `review` does."""
    with _command() as settings:
        from bot.cli.action import run_action

        status = run_action(settings)
    raise typer.Exit(status)


@app.command()
def build(
    task: Annotated[str, typer.Argument(help="What to do, as you would write it in an issue.")],
    repo: Repo = Path(),
    base: Annotated[str, typer.Option(metavar="REF", help="The commit to start from.")] = "HEAD",
    quick: Annotated[bool, typer.Option("--quick", help="One developer, no documents.")] = False,
    full: Annotated[bool, typer.Option("--full", help="A spec, a design and tasks.")] = False,
    plan: Annotated[
        bool, typer.Option("--plan", help="As --full, and ask after the spec and the design.")
    ] = False,
) -> None:
    """Take a change through every gate, on a new local branch. Exits as `review` does."""
    if quick and (full or plan):
        raise typer.BadParameter("it cannot go with --full or --plan", param_hint="--quick")
    with _command() as settings:
        from bot.cli import local
        from bot.core import events

        chosen = {events.QUICK_LABEL: quick, events.FULL_LABEL: full, events.PLAN_LABEL: plan}
        status = local.build(settings, repo, base, task, frozenset(filter(chosen.get, chosen)))
    raise typer.Exit(status)


@app.command()
def ask(
    question: Annotated[str, typer.Argument(help="What you want to know.")],
    repo: Repo = Path(),
    form: Form = "text",
) -> None:
    """Answer a question about the working tree. Exits with 0 if answered, 2 if not."""
    with _command() as settings:
        from bot.cli import inquiry

        status = inquiry.answer(settings, repo, question, form)
    raise typer.Exit(status)


@app.command()
def research(
    topic: Annotated[str, typer.Argument(help="What to look into.")],
    repo: Repo = Path(),
    form: Form = "text",
) -> None:
    """Write a report on a topic. Exits with 0 if approved, 1 if not, 2 with no report."""
    with _command() as settings:
        from bot.cli import inquiry

        status = inquiry.report(settings, repo, topic, form)
    raise typer.Exit(status)


@app.command()
def demo(
    scenario: Annotated[
        Literal["quick", "feature", "ask", "research"],
        typer.Option(help="A small change, the full flow, a question or a report."),
    ] = "quick",
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to leave the repository.")
    ] = None,
    live: Annotated[
        bool, typer.Option("--live", help="Use the real model, and pay for it.")
    ] = False,
    keep: Annotated[
        bool, typer.Option("--keep", help="Leave the pages up afterwards, until Ctrl-C.")
    ] = False,
) -> None:
    """Watch Gatecrew work on a sample project, with no account or network."""
    with _command() as settings:
        from bot.cli.demo import show_demo

        status = show_demo(settings, scenario, out, live=live, keep=keep)
    raise typer.Exit(status)


@contextmanager
def _command(failure: int = NO_VERDICT) -> Iterator["Settings"]:
    """Gives the settings, and turns any failure into a message and that exit status."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        if not shutil.which("git"):
            raise GatecrewError("git is not on the PATH. Install it.")
        from bot.cli.settings import read_settings
        from bot.cli.wiring import share_trust_store
        from bot.core.secrets import keep_secret
        from bot.workspace.process import forget_inherited_repository

        forget_inherited_repository()
        share_trust_store()
        keep_secret((settings := read_settings()).secrets)
        yield settings
    except (GatecrewError, OSError) as error:
        typer.echo(f"gatecrew: {printable(str(error))}", err=True)
        raise typer.Exit(failure) from None
    except Exception:
        from bot.cli.logs import configure_logging

        configure_logging([], "text")
        logging.exception("Gatecrew met a bug. Please report it with these lines.")
        raise typer.Exit(failure) from None
