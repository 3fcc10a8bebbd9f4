"""Keeping adapters running until the process is told to stop."""

import logging
import signal
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial
from threading import Event
from typing import TYPE_CHECKING, Protocol

from core.errors import FootnoteError, UnavailableError
from core.store.knowledge_bases import DEFAULT_NAME
from footnote.first_key import make_first_key
from footnote.wiring import App

if TYPE_CHECKING:
    from starlette.routing import Route

log = logging.getLogger(__name__)

# Discord resets the token of a bot that connects 1,000 times a day.
LONGEST_PAUSE_SECONDS = 120


class Adapter(Protocol):
    def run(self, stopping: Event) -> None:
        """Block until `stopping` is set. Raises UnavailableError if connecting may work later."""


@dataclass(frozen=True, slots=True)
class Incidental:
    """An adapter that the process does not stay up for once the others have failed."""

    adapter: Adapter

    def run(self, stopping: Event) -> None:
        self.adapter.run(stopping)


def adapters_for(app: App, *, slack: bool = False, discord: bool = False, web: bool = False) -> list[Adapter]:
    """Slack over HTTP brings a web server with it, which has the API and the dashboard only with `web`."""
    adapters: list[Adapter] = []
    routes: list[Route] = []
    if slack:
        from bots.slack.adapter import SlackAdapter

        slack_adapter = SlackAdapter(app.services, app.queue)
        adapters.append(slack_adapter)
        if app.settings.slack.uses_http:
            from bots.slack.over_http import route

            routes.append(route(lambda: slack_adapter.http_app))
    if discord:
        from bots.discord.adapter import DiscordAdapter

        adapters.append(DiscordAdapter(app.services, app.queue))
    if web or routes:
        from bots.web.app import make_app
        from bots.web.server import WebServer

        served = make_app(app.web_services, routes, with_api=web)
        adapters.append(WebServer(served, app.settings, partial(_welcome, app) if web else None))
    return adapters


def configured_adapters(app: App) -> list[Adapter]:
    settings = app.settings
    discord = bool(settings.discord.token)
    try:
        *platforms, web = adapters_for(app, slack=settings.slack.is_set_up, discord=discord, web=True)
    except FootnoteError as error:
        # Slack with only one of its two tokens.
        if not discord:
            raise
        log.error("%s", error)
        *platforms, web = adapters_for(app, discord=True, web=True)
    # A bot whose token is refused should end, for its supervisor to notice, unless its API is in use too.
    return [*platforms, Incidental(web) if platforms and not settings.api_key else web]


def _welcome(app: App, address: str) -> None:
    app.knowledge_base(DEFAULT_NAME)
    make_first_key(app)
    log.info("The dashboard is at %s/dashboard, and the API under %s/api/v1.", address, address)
    if not (app.settings.slack.is_set_up or app.settings.discord.token):
        log.info("No chat platform is set up; `footnote setup slack` or `footnote setup discord` adds one.")


def stop_on_signals() -> Event:
    stopping = Event()

    def stop(number: int, _frame: object) -> None:
        # A second signal ends the process at once.
        signal.signal(number, signal.SIG_DFL)
        stopping.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    return stopping


def run_adapters(adapters: Sequence[Adapter], stopping: Event) -> None:
    """One platform's failure doesn't stop the other; that of the last one running is raised."""
    with ThreadPoolExecutor(len(adapters), thread_name_prefix="adapter") as pool:
        running = {pool.submit(_keep_running, adapter, stopping): adapter for adapter in adapters}
        try:
            for future in as_completed(list(running)):
                del running[future]
                if error := future.exception():
                    if all(isinstance(adapter, Incidental) for adapter in running.values()):
                        raise error
                    log.error("%s", error, exc_info=None if isinstance(error, FootnoteError) else error)
        finally:
            # Leaving the pool waits for its threads.
            stopping.set()


def _keep_running(adapter: Adapter, stopping: Event) -> None:
    pause = 1.0
    while not stopping.is_set():
        try:
            adapter.run(stopping)
        except UnavailableError as error:
            log.warning("%s Trying again in %d s.", error, max(pause, error.retry_after))
            stopping.wait(max(pause, error.retry_after))
        else:
            stopping.wait(pause)
        pause = min(pause * 2, LONGEST_PAUSE_SECONDS)
