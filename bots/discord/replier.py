"""A worker's way to Discord, over REST alone."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime
from threading import Thread
from typing import Any, TypeVar, cast

import discord

from bots.discord import look_ups, repeats
from bots.discord.api import BAD_TOKEN, ORIGINAL, configure, explained, rest_client
from bots.discord.places import keeps_some_out
from bots.discord.posting import Posting
from bots.discord.reading import DiscordChannel
from bots.downloads import fetch, origin
from bots.replies.layout import lay_out
from core.errors import GuidanceError, UnavailableError, UndeliverableError, UnreadableFileError
from core.jobs import Attachment, Follow, Job, Question, Repeat
from core.outcomes import HelpRequest, HelpThread, Notice, Reply
from core.places import Appointee, Place
from core.settings import DiscordSettings
from core.study import ThreadPost

T = TypeVar("T")

DELIVERY_SECONDS = 60
MOST_FILE_BYTES = 10 * 2**20
FILE_HOSTS = ("https://cdn.discordapp.com", "https://media.discordapp.net")


class DiscordReplier:
    """Worker threads share one client on one loop, so that they also share its rate limits."""

    def __init__(self, settings: DiscordSettings) -> None:
        self._token = configure(settings)
        self._file_hosts = (*FILE_HOSTS, origin(settings.api_url)) if settings.api_url else FILE_HOSTS
        self._client: discord.Client | None = None
        self._logging_in = asyncio.Lock()
        self._loop = asyncio.new_event_loop()
        self._thread = Thread(target=self._loop.run_forever, name="discord-replies", daemon=True)
        self._thread.start()

    def begin(self, job: Job, opening: Notice, since: datetime | None) -> Job:
        if isinstance(job.request, Question):
            return self._run(job, since, Posting.start_thread)
        if (
            isinstance(job.request, Follow)
            and job.request.what in ("answers", "announcements")
            and job.place.status_id == ORIGINAL
        ):
            self._run(job, None, lambda posting: posting.tell_forum(lay_out(opening)))
        return self._run(job, since, lambda posting: posting.start_status(lay_out(opening)))

    def deliver(self, job: Job, content: Reply | Notice, since: datetime | None) -> None:
        self._run(job, since, lambda posting: posting.deliver(content))

    def announce(self, job: Job, note: Notice) -> str:
        return self._run(job, job.asked_at, lambda posting: posting.announce(lay_out(note)))

    def retract(self, job: Job) -> None:
        self._run(job, None, Posting.retract)

    def call_helpers(self, job: Job, call: HelpRequest, since: datetime | None) -> HelpThread:
        return self._run(job, since, lambda posting: posting.call_helpers(call))

    def is_shared(self, place: Place) -> bool:
        return False

    def is_private(self, place: Place) -> bool:
        async def look_up(client: discord.Client) -> bool:
            channel = await client.http.get_channel(place.channel_id)
            return keeps_some_out(cast(dict[str, Any], channel).get("permission_overwrites", []))

        with suppress(UndeliverableError):
            return self.call(look_up)
        return True

    def has_changed(self, place: Place, message_id: str, since: datetime) -> bool:
        where = (place.channel_id, place.thread_id or place.channel_id, message_id)
        return self.call(lambda client: repeats.has_changed(client, *where, since))

    def unsay(self, place: Place, repeat: Repeat) -> None:
        self.call(lambda client: repeats.unsay(client, repeat))

    def read_thread(self, place: Place) -> list[ThreadPost]:
        try:
            return self.call(lambda client: look_ups.thread_posts(client, place))
        except UndeliverableError as error:
            raise GuidanceError("I can't read this thread; that needs Read Message History.") from error

    def open_channel(self, workspace_id: str, channel_id: str) -> DiscordChannel:
        return DiscordChannel(self.call, workspace_id, channel_id)

    def is_admin(self, place: Place, appointed: list[Appointee]) -> bool:
        return self.call(lambda client: look_ups.is_admin_of(client, place, appointed))

    def send_file(self, job: Job, name: str, content: bytes, caption: str) -> str:
        if len(content) > MOST_FILE_BYTES:
            raise UndeliverableError("Discord takes no file over 10 MB from a bot; ask an admin for it.")
        self._run(job, None, lambda posting: posting.send_file(name, content, caption))
        return ""

    def download(self, attachment: Attachment) -> tuple[str, bytes]:
        got = fetch(attachment, self._file_hosts, {})
        if got.status != 200:
            raise UnreadableFileError(
                "Discord's link to the file has expired or was deleted; attach it again."
            )
        return attachment.name, got.body

    def close(self) -> None:
        if self._client:
            asyncio.run_coroutine_threadsafe(self._client.close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, job: Job, since: datetime | None, step: Callable[[Posting], Awaitable[T]]) -> T:
        return self.call(lambda client: step(Posting(client, job, since)))

    def call(self, step: Callable[[discord.Client], Awaitable[T]]) -> T:
        async def run() -> T:
            async with asyncio.timeout(DELIVERY_SECONDS):
                return await step(await self._logged_in())

        try:
            with explained():
                return asyncio.run_coroutine_threadsafe(run(), self._loop).result()
        except discord.LoginFailure as error:
            raise UnavailableError(BAD_TOKEN) from error
        except discord.HTTPException as error:
            if error.status == 401 and error.code == 0:
                raise UnavailableError(BAD_TOKEN) from error
            raise UndeliverableError(f"Discord answered {error.code} ({error.text}).") from error

    async def _logged_in(self) -> discord.Client:
        async with self._logging_in:
            if self._client is None:
                client = rest_client()
                try:
                    await client.login(self._token)
                except BaseException:
                    await client.close()
                    raise
                self._client = client
            return self._client
