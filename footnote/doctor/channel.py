"""Trying the bot in a real channel, and leaving that as it was."""

import os
import re
import signal
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from threading import Event
from time import sleep

import click

from bots.discord import live_check as discord
from bots.discord.replier import DiscordReplier
from bots.live_check import ClosedChannelError, KeptError, LiveCheck
from bots.slack import live_check as slack
from core.errors import FootnoteError, UnavailableError
from footnote.doctor.report import Check, Checkup, Verdict, in_full
from footnote.wiring import App

LONGEST_WAIT_SECONDS = 60


def try_channel(app: App, named: str, report: Checkup) -> None:
    try:
        check = _found(app, named.strip())
    except FootnoteError as error:
        report.say("FAIL", "Channel", in_full(error))
        return
    steps = (
        ("post", check.post, None),
        ("thread", check.reply_in_thread, "post"),
        ("read back", check.read_back, "post"),
        # A bot that can't post can't delete the file's message either.
        ("upload", check.upload, "post"),
        ("download", check.download, "upload"),
    )
    if isinstance(report.run(Check(f"{check.title} channel", check.enter)), ClosedChannelError):
        return
    faults: dict[str, FootnoteError | None] = {}
    # A request that was given up on may have been carried out all the same.
    is_unsure = True
    with _stopping_gently() as stop:
        try:
            for name, step, needed in steps:
                if stop.is_set():
                    break
                if needed and (fault := faults[needed]):
                    faults[name] = fault
                    report.say("skip", f"{check.title} {name}", f"it needs the {needed}")
                else:
                    faults[name] = report.run(Check(f"{check.title} {name}", step))
            is_unsure = any(isinstance(fault, UnavailableError) for fault in faults.values())
        finally:
            _clean_up(check, report, is_unsure=is_unsure)


def _found(app: App, named: str) -> LiveCheck:
    settings = app.settings
    slack_ids, discord_ids = [*filter(None, [slack.id_in(named)])], [*filter(None, [discord.id_in(named)])]
    if not (slack_ids or discord_ids):
        name = named.removeprefix("#").lower()
        if not re.fullmatch(r"[^\s/]+", name):
            raise FootnoteError(
                "That is no channel's link, id or name; right-click a channel and copy its link."
            )
        if settings.slack.bot_token:
            slack_ids = slack.ids_named(settings.slack, name)
        if settings.discord.token:
            discord_ids = discord.ids_named(_discord_replier(app), settings.discord, name)
        if len(found := slack_ids + discord_ids) > 1:
            raise FootnoteError(
                f"Several channels are named #{name}; give one's link or id ({', '.join(found)})."
            )
        if not found:
            raise FootnoteError(
                f"The bot sees no channel named #{name}; give its link, and invite the bot if it is private."
            )
    if slack_ids:
        return slack.SlackCheck(settings.slack, slack_ids[0])
    return discord.DiscordCheck(_discord_replier(app), settings.discord, discord_ids[0])


def _discord_replier(app: App) -> DiscordReplier:
    return app.enter_context(closing(DiscordReplier(app.settings.discord)))


def _clean_up(check: LiveCheck, report: Checkup, *, is_unsure: bool) -> None:
    name = f"{check.title} clean-up"
    left: list[tuple[str, FootnoteError]] = []
    if is_unsure and (error := _tried_twice(check.find_strays)):
        left.append((f"any other message that says {check.mark}", error))
    waiting = [*check.made.values()]
    try:
        # Newest first: Slack keeps a trace of a message that still has replies.
        while waiting:
            if error := _tried_twice(waiting[-1].delete):
                left.append((waiting[-1].description, error))
            waiting.pop()
    finally:
        left += [(made.description, FootnoteError("The check was stopped.")) for made in waiting]
        for description, error in left:
            verdict: Verdict = "note" if isinstance(error, KeptError) else "FAIL"
            report.say(verdict, name, f"Delete {description} yourself. {in_full(error)}")
    if not left:
        report.say("ok", name, "deleted all that it made" if check.made else "nothing to delete")


def _tried_twice(request: Callable[[], None]) -> FootnoteError | None:
    try:
        try:
            request()
        except UnavailableError as error:
            if error.retry_after > LONGEST_WAIT_SECONDS:
                raise
            sleep(error.retry_after)
            request()
    except FootnoteError as error:
        return error
    return None


@contextmanager
def _stopping_gently() -> Iterator[Event]:
    """The first Ctrl-C lets the step under way end, or its message could arrive after the clean-up."""
    stop = Event()

    def on_signal(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()
        os.write(2, b"\nStopping, and deleting what was posted.\n")

    before = {number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if stop.is_set():
        raise click.Abort
