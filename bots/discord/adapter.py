"""Connecting to Discord's gateway."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from threading import Event
from typing import TypeVar

import discord

from bots.commands.context import CommandServices
from bots.discord import definitions
from bots.discord.api import BAD_TOKEN, SILENT, configure, explained, may_read_content, rest_client
from bots.discord.catching_up import recent_messages
from bots.discord.interactions import Interactions
from bots.discord.messages import Messages
from bots.discord.places import is_welcome
from bots.discord.rate_limits import refusing_long_waits
from bots.discord.watching import Watching
from bots.following import Watcher
from core.errors import FootnoteError, UnavailableError
from core.protocols import JobQueue

log = logging.getLogger(__name__)

T = TypeVar("T")

AUTHENTICATION_FAILED = 4004


class DiscordAdapter:
    def __init__(self, services: CommandServices, queue: JobQueue) -> None:
        self._token = configure(services.settings.discord)
        self._services = services
        self._queue = queue

    def run(self, stopping: Event) -> None:
        try:
            with explained():
                asyncio.run(self._run(stopping))
        except discord.LoginFailure as error:
            raise FootnoteError(BAD_TOKEN) from error
        except discord.PrivilegedIntentsRequired as error:
            raise UnavailableError("The Message Content intent was switched off.") from error
        except discord.ConnectionClosed as error:
            if error.code == AUTHENTICATION_FAILED:
                raise FootnoteError(BAD_TOKEN) from error
            raise UnavailableError(f"Discord closed the connection with code {error.code}.") from error

    async def _run(self, stopping: Event) -> None:
        # Asking for an intent that isn't switched on closes the gateway, so first find out.
        async with rest_client() as probe:
            await probe.login(self._token)
            read_content = may_read_content(probe)
        if not read_content:
            log.info(
                "Discord's Message Content intent is off, so every question needs a mention or a command."
            )
        async with _Client(self._services, self._queue, read_content=read_content) as client:
            connection = asyncio.create_task(client.start(self._token))
            while not (stopping.is_set() or connection.done()):
                await asyncio.wait([connection], timeout=0.1)
            if connection.done():
                connection.result()
        connection.cancel()


class _Client(discord.AutoShardedClient):
    def __init__(self, services: CommandServices, queue: JobQueue, *, read_content: bool) -> None:
        super().__init__(
            intents=discord.Intents(guilds=True, messages=True, message_content=read_content),
            allowed_mentions=SILENT,
            http_trace=refusing_long_waits(),
            max_messages=None,
            guild_ready_timeout=0.5,
        )
        self._settings = services.settings.discord
        self._messages = Messages(self, services, queue)
        self._watching = watching = Watching(self, Watcher(services, queue))
        self.on_message = _both(self._messages.on_message, watching.on_message)
        self.on_raw_message_edit = _both(self._messages.on_edit, watching.on_edit)
        self.on_raw_message_delete = _both(self._messages.on_delete, watching.on_delete)
        self.on_raw_bulk_message_delete = _both(self._messages.on_bulk_delete, watching.on_bulk_delete)
        self.on_thread_update = self._messages.on_thread_update
        self.on_raw_thread_update = watching.on_thread
        self.on_raw_thread_delete = _both(self._messages.on_thread_delete, watching.on_thread)
        self.on_guild_channel_pins_update = watching.on_pins
        self.on_guild_channel_update = watching.on_channel_update
        self.on_guild_channel_delete = watching.on_channel_delete
        self.on_guild_role_update = watching.on_role_update
        self.on_interaction = Interactions(services, queue, self._messages).on_interaction

    async def setup_hook(self) -> None:
        # Beside the connection, because the limit on creating commands can last for a day.
        self._registering = asyncio.create_task(definitions.register(self))

    async def on_guild_available(self, guild: discord.Guild) -> None:
        """Called for each server after a fresh connection, and after an outage of that server."""
        await self._watching.catch_up(guild)
        if is_welcome(guild, self._settings):
            async for message in recent_messages(guild, self._messages.is_addressed):
                await self._messages.on_message(message)

    async def on_ready(self) -> None:
        log.info("Connected to Discord (%s).", self.user)
        for guild in self.guilds:
            if not is_welcome(guild, self._settings):
                log.warning("To answer in the server %s, add %d to DISCORD_GUILD_IDS.", guild.name, guild.id)


def _both(
    first: Callable[[T], Awaitable[None]], second: Callable[[T], Awaitable[None]]
) -> Callable[[T], Awaitable[None]]:
    async def handle(event: T) -> None:
        try:
            await first(event)
        finally:
            await second(event)

    return handle
