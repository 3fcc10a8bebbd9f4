"""Discord's events in, jobs out."""

import asyncio
import logging
import re
from threading import Event

import discord

from bots.discord.api import BAD_TOKEN, configure, explained
from core.errors import FootnoteError, UnavailableError
from core.jobs import Job, Place, Question
from core.protocols import JobQueue
from core.settings import DiscordSettings
from core.text import clean

log = logging.getLogger(__name__)

AUTHENTICATION_FAILED = 4004
# Discord never sends a message twice, so one that can't be recorded is kept here and tried again.
RETRY_SECONDS = 2


class DiscordAdapter:
    def __init__(self, settings: DiscordSettings, queue: JobQueue) -> None:
        self._token = configure(settings)
        self._settings = settings
        self._queue = queue

    def run(self, stopping: Event) -> None:
        try:
            with explained():
                asyncio.run(self._run(stopping))
        except discord.LoginFailure as error:
            raise FootnoteError(BAD_TOKEN) from error
        except discord.ConnectionClosed as error:
            if error.code == AUTHENTICATION_FAILED:
                raise FootnoteError(BAD_TOKEN) from error
            raise FootnoteError(f"Discord closed the connection for good, with code {error.code}.") from error

    async def _run(self, stopping: Event) -> None:
        async with _Client(self._settings, self._queue) as client:
            connection = asyncio.create_task(client.start(self._token))
            while not (stopping.is_set() or connection.done()):
                await asyncio.wait([connection], timeout=0.1)
            if connection.done():
                connection.result()
        connection.cancel()


class _Client(discord.Client):
    def __init__(self, settings: DiscordSettings, queue: JobQueue) -> None:
        super().__init__(
            intents=discord.Intents(guilds=True, guild_messages=True),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            guild_ready_timeout=0.5,
        )
        self._settings = settings
        self._queue = queue

    async def on_ready(self) -> None:
        log.info("Connected to Discord (%s).", self.user)
        for guild in self.guilds:
            if str(guild.id) not in self._settings.guild_ids:
                log.warning("To answer in the server %s, add %d to DISCORD_GUILD_IDS.", guild.name, guild.id)

    async def on_message(self, message: discord.Message) -> None:
        if message.author.bot or not message.guild or self.user not in message.mentions:
            return None
        assert self.user
        channel = message.channel
        place = Place(
            platform="discord",
            workspace_id=str(message.guild.id),
            channel_id=str(channel.parent_id if isinstance(channel, discord.Thread) else channel.id),
            user_id=str(message.author.id),
            message_id=str(message.id),
            thread_id=str(channel.id if isinstance(channel, discord.Thread) else message.id),
            home=str(message.guild.id) in self._settings.guild_ids,
        )
        text = clean(re.sub(rf"<@!?{self.user.id}>", "", message.content)).strip().lstrip(":, ")
        job = Job(place=place, asked_at=message.created_at, request=Question(text=text))
        while True:
            try:
                return await asyncio.to_thread(self._queue.submit, job)
            except UnavailableError as error:
                log.warning("Job %s is not recorded yet: %s", job.id, error)
                await asyncio.sleep(RETRY_SECONDS)
