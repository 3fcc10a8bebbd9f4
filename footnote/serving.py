"""Keeping adapters running until the process is told to stop."""

import logging
import signal
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from threading import Event
from typing import Protocol

from core.errors import FootnoteError, UnavailableError
from footnote.wiring import App

log = logging.getLogger(__name__)

# Discord resets the token of a bot that connects 1,000 times a day.
LONGEST_PAUSE_SECONDS = 120


class Adapter(Protocol):
    def run(self, stopping: Event) -> None:
        """Block until `stopping` is set. Raises UnavailableError if connecting may work later."""


def adapters_for(app: App, *, slack: bool = False, discord: bool = False, web: bool = False) -> list[Adapter]:
    adapters: list[Adapter] = []
    if slack:
        from bots.slack.adapter import SlackAdapter

        slack_adapter = SlackAdapter(app.desk, app.queue)
        adapters.append(slack_adapter)
    if discord:
        from bots.discord.adapter import DiscordAdapter

        adapters.append(DiscordAdapter(app.desk, app.queue))
    if web:
        from bots.web.monitoring import monitoring_routes
        from bots.web.server import WebServer

        routes = monitoring_routes(app.circuits, app.tally, app.settings.api_key)
        if slack and app.settings.slack.uses_http:
            from bots.slack.over_http import route

            routes.append(route(lambda: slack_adapter.http_app))
        adapters.append(WebServer(routes, app.settings))
    return adapters


def configured_adapters(app: App) -> list[Adapter]:
    settings = app.settings
    others = {
        "discord": bool(settings.discord.token),
        "web": bool(settings.api_key) or settings.slack.uses_http,
    }
    try:
        return adapters_for(app, slack=settings.slack.is_set_up, **others)
    except FootnoteError as error:
        # Slack with only one of its two tokens.
        if not settings.discord.token:
            raise
        log.error("%s", error)
        return adapters_for(app, **others)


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
        running = [pool.submit(_keep_running, adapter, stopping) for adapter in adapters]
        for ended, future in enumerate(as_completed(running), 1):
            if error := future.exception():
                if ended == len(adapters):
                    raise error
                log.error("%s", error, exc_info=None if isinstance(error, FootnoteError) else error)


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
