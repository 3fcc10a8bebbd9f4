"""Posting a job's reply in Discord, once, over REST alone."""

import asyncio
from threading import Thread

import discord

from bots.discord import content
from bots.discord.api import BAD_TOKEN, configure, explained
from bots.replies.layout import lay_out
from bots.replies.splitting import split
from core.errors import UnavailableError, UndeliverableError
from core.jobs import Job, Reply
from core.settings import DiscordSettings
from core.text import one_line, shorten

DELIVERY_SECONDS = 60
THREAD_NAME_CHARS = 90
THREAD_EXISTS = 160004


class DiscordReplier:
    """Worker threads share one client on one loop, so that they also share its rate limits."""

    def __init__(self, settings: DiscordSettings) -> None:
        self._token = configure(settings)
        self._client: discord.Client | None = None
        self._logging_in = asyncio.Lock()
        self._loop = asyncio.new_event_loop()
        self._thread = Thread(target=self._loop.run_forever, name="discord-replies", daemon=True)
        self._thread.start()

    def deliver(self, job: Job, reply: Reply, *, repeated: bool) -> None:
        delivery = asyncio.wait_for(self._deliver(job, reply, repeated), DELIVERY_SECONDS)
        try:
            with explained():
                asyncio.run_coroutine_threadsafe(delivery, self._loop).result()
        except discord.LoginFailure as error:
            raise UnavailableError(BAD_TOKEN) from error
        except discord.HTTPException as error:
            if error.status == 401:
                raise UnavailableError(BAD_TOKEN) from error
            raise UndeliverableError(f"Discord answered {error.code} ({error.text}).") from error

    def close(self) -> None:
        if self._client:
            asyncio.run_coroutine_threadsafe(self._client.close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _deliver(self, job: Job, reply: Reply, repeated: bool) -> None:
        client = await self._logged_in()
        place = job.place
        if place.thread_id == place.message_id:
            await _open_thread(client, job)
        thread = client.get_partial_messageable(int(place.thread_id))
        parts = [content.content(part) for part in split(lay_out(reply), content.fits)]
        for number, text in enumerate(parts):
            # The nonce makes Discord return the first post instead of making a second.
            await thread.send(text, nonce=job.part_key(number), suppress_embeds=True)

    async def _logged_in(self) -> discord.Client:
        async with self._logging_in:
            if self._client is None:
                client = discord.Client(
                    intents=discord.Intents(guilds=True), allowed_mentions=discord.AllowedMentions.none()
                )
                try:
                    await client.login(self._token)
                except BaseException:
                    await client.close()
                    raise
                self._client = client
            return self._client


async def _open_thread(client: discord.Client, job: Job) -> None:
    name = shorten(one_line(job.request.text), THREAD_NAME_CHARS) or "Question"
    try:
        await client.http.start_thread_with_message(
            job.place.channel_id, job.place.message_id, name=name, auto_archive_duration=1440
        )
    except discord.HTTPException as error:
        if error.code != THREAD_EXISTS:
            raise
