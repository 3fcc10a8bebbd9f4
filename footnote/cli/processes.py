"""footnote serve, the Procfile's processes, and what prepares them."""

from __future__ import annotations

import logging
from contextlib import closing, suppress
from typing import TYPE_CHECKING

import click

from core.errors import FootnoteError
from footnote.cli.common import load_settings, open_app

if TYPE_CHECKING:
    from core.settings import Settings
    from footnote.wiring import App

log = logging.getLogger(__name__)


@click.command()
def serve() -> None:
    """Run the dashboard, the API and each platform that is set up, in one process."""
    from footnote.background import start_upkeep, start_workers
    from footnote.serving import configured_adapters, run_adapters, stop_on_signals

    app = _started(load_settings(for_server=True))
    adapters = configured_adapters(app)
    app.download_models()
    stopping = stop_on_signals()
    start_workers(app, app.repliers)
    start_upkeep(app)
    run_adapters(adapters, stopping)


@click.command()
def slack() -> None:
    """Turn Slack's events into jobs, as a process of its own."""
    from footnote.serving import adapters_for, run_adapters, stop_on_signals

    run_adapters(adapters_for(_split_process(), slack=True), stop_on_signals())


@click.command()
def discord() -> None:
    """Turn Discord's events into jobs, as a process of its own."""
    from footnote.serving import adapters_for, run_adapters, stop_on_signals

    run_adapters(adapters_for(_split_process(), discord=True), stop_on_signals())


@click.command()
def web() -> None:
    """Serve the dashboard, the API, and Slack's requests if they come by HTTP, as a process of its own."""
    from footnote.background import start_web_upkeep
    from footnote.serving import adapters_for, run_adapters, stop_on_signals

    app = _split_process()
    adapters = adapters_for(app, slack=app.settings.slack.uses_http, web=True)
    start_web_upkeep(app)
    run_adapters(adapters, stop_on_signals())


@click.command()
@click.option("--only", type=click.Choice(["questions", "uploads"]), help="Take just one kind of job.")
def worker(only: str | None) -> None:
    """Run jobs and post their replies, as a process of its own."""
    from footnote.background import start_upkeep, start_workers
    from footnote.serving import stop_on_signals

    app = _split_process()
    app.download_models()
    stopping = stop_on_signals()
    start_workers(app, app.repliers, questions=only != "uploads", uploads=only != "questions")
    start_upkeep(app, questions=only != "uploads", uploads=only != "questions")
    log.info("Waiting for jobs.")
    stopping.wait()


@click.command()
def migrate() -> None:
    """Create or upgrade the database's tables."""
    from core.store import schema
    from core.store.database import Database
    from kb.sources.secret_addresses import seal_stored

    settings = load_settings()
    with closing(Database(settings)) as database:
        schema.migrate(database)
        seal_stored(database, settings)
    click.echo("The database is up to date.")


@click.command()
@click.option(
    "--multilingual", is_flag=True, help="Also those for other languages, and for checking a chat model."
)
def models(multilingual: bool) -> None:
    """Download the local models ahead of time."""
    from core.models.profiles.embedders import MULTILINGUAL_EMBEDDER
    from core.models.profiles.rerankers import MULTILINGUAL_RERANKER

    app = open_app()
    app.models.download(app.settings.embedding_model, app.settings.reranker_model)
    if multilingual:
        app.models.download(MULTILINGUAL_EMBEDDER.name, MULTILINGUAL_RERANKER.name)
    if multilingual or app.settings.openai.chat_model:
        app.models.download_entailment()
    # An image is built without its database; where that can be read, it may name further models.
    in_use: set[tuple[str, str]] = set()
    if app.settings.database_url or app.settings.home.is_dir():
        with suppress(FootnoteError):
            in_use = app.models_in_use()
    for pair in in_use:
        app.models.download(*pair)
    click.echo(f"The models are ready in {app.settings.model_cache}.")


def _split_process() -> App:
    """With a queue or a file of its own, one process would never see another's jobs."""
    settings = load_settings(for_server=True)
    for variable, value in (("REDIS_URL", settings.redis_url), ("DATABASE_URL", settings.database_url)):
        if not value:
            raise FootnoteError(
                f"A separate process needs {variable} to share its jobs; set it, or run `footnote serve`."
            )
    return _started(settings)


def _started(settings: Settings) -> App:
    """Without Redis, a process would acknowledge questions and never answer them."""
    from workers.broker import START_SECONDS, check_redis

    app = open_app(settings)
    if app.redis:
        check_redis(app.redis, START_SECONDS)
    return app


COMMANDS = [serve, slack, discord, web, worker, migrate, models]
