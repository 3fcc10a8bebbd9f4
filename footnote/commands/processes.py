"""footnote serve, the Procfile's processes, and what prepares them."""

from __future__ import annotations

import logging
from contextlib import closing, suppress
from typing import TYPE_CHECKING

import click

from core.errors import FootnoteError
from footnote.commands.common import load_settings, open_app

if TYPE_CHECKING:
    from footnote.wiring import App

log = logging.getLogger(__name__)


@click.command()
def serve() -> None:
    """Run everything that is configured, in one process."""
    from footnote.serving import adapters_for, run_adapters, stop_on_signals

    app = open_app(load_settings(timestamps=True))
    adapters = adapters_for(app)
    if not adapters:
        raise FootnoteError(
            "No platform is set up; run `footnote setup`, or set SLACK_BOT_TOKEN or DISCORD_TOKEN."
        )
    app.download_models()
    stopping = stop_on_signals()
    app.start_workers(app.repliers)
    app.start_upkeep()
    run_adapters(adapters, stopping)


@click.command()
def slack() -> None:
    """Turn Slack's events into jobs, as a process of its own."""
    from footnote.serving import run_adapters, slack_adapter, stop_on_signals

    run_adapters([slack_adapter(_split_process())], stop_on_signals())


@click.command()
def discord() -> None:
    """Turn Discord's events into jobs, as a process of its own."""
    from footnote.serving import discord_adapter, run_adapters, stop_on_signals

    run_adapters([discord_adapter(_split_process())], stop_on_signals())


@click.command()
def worker() -> None:
    """Run jobs and post their replies, as a process of its own."""
    from footnote.serving import stop_on_signals

    app = _split_process()
    if not app.repliers:
        raise FootnoteError("A worker posts the replies, so it needs SLACK_BOT_TOKEN or DISCORD_TOKEN.")
    app.download_models()
    stopping = stop_on_signals()
    app.start_workers(app.repliers)
    app.start_upkeep()
    log.info("Waiting for jobs.")
    stopping.wait()


@click.command()
def migrate() -> None:
    """Create or upgrade the database's tables."""
    from core.store import schema
    from core.store.database import Database

    with closing(Database(load_settings())) as database:
        schema.migrate(database)
    click.echo("The database is up to date.")


@click.command()
@click.option(
    "--multilingual", is_flag=True, help="Also those for documents in other languages than English."
)
def models(multilingual: bool) -> None:
    """Download the local models ahead of time."""
    from core.models.catalog import MULTILINGUAL_EMBEDDING_MODEL, MULTILINGUAL_RERANKER_MODEL

    app = open_app()
    app.shelf.download(app.settings.embedding_model, app.settings.reranker_model)
    if multilingual:
        app.shelf.download(MULTILINGUAL_EMBEDDING_MODEL, MULTILINGUAL_RERANKER_MODEL)
    # An image is built without its database; where that can be read, it may name further models.
    in_use: set[tuple[str, str]] = set()
    if app.settings.database_url or app.settings.home.is_dir():
        with suppress(FootnoteError):
            in_use = app.models_in_use()
    for pair in in_use:
        app.shelf.download(*pair)
    click.echo(f"The models are ready in {app.settings.model_cache}.")


def _split_process() -> App:
    """With a queue or a file of its own, one process would never see another's jobs."""
    settings = load_settings(timestamps=True)
    for variable, value in (("REDIS_URL", settings.redis_url), ("DATABASE_URL", settings.database_url)):
        if not value:
            raise FootnoteError(
                f"A separate process needs {variable} to share its jobs; set it, or run `footnote serve`."
            )
    return open_app(settings)


COMMANDS = [serve, slack, discord, worker, migrate, models]
