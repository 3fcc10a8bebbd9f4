"""Trying a Discord channel with the clients that the bot works with."""

import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from io import BytesIO
from typing import Any

import discord

from bots.discord.api import message_link
from bots.discord.places import attachments_of
from bots.discord.replier import DiscordReplier
from bots.live_check import FILE_CONTENT, FILE_NAME, ClosedChannelError, KeptError, LiveCheck, Made, compared
from core.errors import FootnoteError, UndeliverableError
from core.settings import DiscordSettings

THREAD_NAME = "Footnote check"
RECENT_MESSAGES = 100

_NAMED = re.compile(r"(?:^|<#|discord(?:app)?\.com/channels/(?:\d+|@me)/)(\d{15,20})(?:$|[/?>])")
_KINDS = discord.ChannelType
_WITH_THREADS = (_KINDS.text.value, _KINDS.news.value)
_THREADS = (_KINDS.public_thread.value, _KINDS.private_thread.value, _KINDS.news_thread.value)
_FORUMS = (_KINDS.forum.value, _KINDS.media.value)
_NOT_PERMITTED = (50001, 50013)


def id_in(named: str) -> str | None:
    """Of an id, a pasted link or a channel's tag."""
    return found[1] if (found := _NAMED.search(named)) else None


def ids_named(replier: DiscordReplier, settings: DiscordSettings, name: str) -> list[str]:
    """Only in the servers that are let in by name, since a public bot's others are strangers'."""

    async def look(client: discord.Client) -> list[str]:
        return [
            str(channel["id"])
            for server_id in sorted(settings.guild_ids)
            for channel in await client.http.get_all_guild_channels(server_id)
            if channel["name"].lower() == name and channel["type"] in (*_WITH_THREADS, *_FORUMS)
        ]

    return replier.call(look)


class DiscordCheck(LiveCheck):
    def __init__(self, replier: DiscordReplier, settings: DiscordSettings, channel_id: str) -> None:
        super().__init__("Discord")
        self._replier = replier
        self._settings = settings
        self._channel = channel_id
        self._server = self._first = self._thread = ""
        self._is_thread = False
        self._posted: list[tuple[str, str]] = []  # the channel or thread, and the message
        self._files: list[Any] = []

    def enter(self) -> str:
        try:
            channel = self._call(lambda client: client.http.get_channel(self._channel))
        except FootnoteError as error:
            fixes: dict[type, str] = {
                discord.NotFound: "Discord has no such channel; right-click one, and choose Copy Link.",
                discord.Forbidden: f"{_lacking('View Channel')} Or it is not in that server at all.",
            }
            raise ClosedChannelError(fixes.get(type(error.__cause__)) or str(error)) from error
        if channel["type"] in _FORUMS:
            raise ClosedChannelError(
                f"#{channel['name']} is a forum, where the bot answers inside posts; give the link of a post,"
                " or a text channel."
            )
        if channel["type"] not in (*_WITH_THREADS, *_THREADS):
            raise ClosedChannelError("That is no text channel of a server; name one.")
        self._server, self._is_thread = channel["guild_id"], channel["type"] in _THREADS
        if not (self._settings.public or self._server in self._settings.guild_ids):
            raise FootnoteError(f"The bot ignores this server; add {self._server} to DISCORD_GUILD_IDS.")
        return f"the bot sees #{channel['name']}"

    def post(self) -> str:
        with _needing("Send Messages in Threads" if self._is_thread else "Send Messages"):
            self._first = self._say(self._channel, "post")
        return "posted a message"

    def reply_in_thread(self) -> str:
        if self._is_thread:
            return "this is a thread already; name a channel to check that the bot can open one"
        with _needing("Create Public Threads"):
            self._call(
                lambda client: client.http.start_thread_with_message(
                    self._channel, self._first, name=THREAD_NAME, auto_archive_duration=60
                )
            )
        self._note_thread()
        with _needing("Send Messages in Threads"):
            self._say(self._thread, "reply in threads")
        return "opened a thread and replied in it"

    def read_back(self) -> str:
        for where, message_id in self._posted:
            # Without the permission, Discord gives an empty history and no error.
            if message_id not in (message["id"] for message in self._marked(where)):
                raise _lacking("Read Message History")
        return "found what it posted"

    def upload(self) -> str:
        def send(client: discord.Client) -> Awaitable[Any]:
            file = discord.File(BytesIO(FILE_CONTENT), FILE_NAME)
            return client.get_partial_messageable(int(self._channel)).send(self._words("upload"), file=file)

        with _needing("Attach Files"):
            message = self._call(send)
        self._note_message(self._channel, str(message.id))
        self._files = [file.to_dict() for file in message.attachments]
        if not self._files:
            raise _lacking("Attach Files")
        return f"uploaded {FILE_NAME}"

    def download(self) -> str:
        return compared(self._replier.download(attachments_of(self._files)[0])[1])

    def find_strays(self) -> None:
        for where in filter(None, (self._channel, self._thread)):
            for message in self._marked(where):
                self._note_message(where, message["id"])
                if "thread" in message and message["id"] == self._first:
                    self._note_thread()
        if not self._marked(self._channel):
            # The history may be empty for want of the permission, which only this request tells.
            with _needing("Read Message History"), _unless_gone():
                self._call(lambda client: client.http.get_message(self._channel, self._channel))

    def _say(self, where: str, what: str) -> str:
        message_id = self._replier.announce(*self._saying(f"discord:{self._server}", where, None, what))
        self._posted.append((where, message_id))
        self._note_message(where, message_id)
        return message_id

    def _marked(self, where: str) -> list[dict[str, Any]]:
        with _needing("Read Message History"):
            recent = self._call(lambda client: client.http.logs_from(where, RECENT_MESSAGES))
        return [
            message for message in recent if message["author"].get("bot") and self.mark in message["content"]
        ]

    def _note_message(self, where: str, message_id: str) -> None:
        link = message_link(self._server, where, message_id)
        self.made.setdefault(message_id, Made(link, partial(self._delete_message, where, message_id)))

    def _note_thread(self) -> None:
        self._thread = self._first
        self.made.setdefault("thread", Made(f"the thread “{THREAD_NAME}”", self._delete_thread))

    def _delete_message(self, where: str, message_id: str) -> None:
        with _unless_gone():
            self._call(lambda client: client.http.delete_message(where, message_id))

    def _delete_thread(self) -> None:
        try:
            with _unless_gone():
                self._call(lambda client: client.http.delete_channel(self._thread))
        except UndeliverableError as error:
            with suppress(FootnoteError):
                self._call(lambda client: client.http.edit_channel(self._thread, archived=True))
            raise KeptError("That takes Manage Threads, which the bot needs for nothing else.") from error

    def _call(self, request: Callable[[discord.Client], Awaitable[Any]]) -> Any:
        return self._replier.call(request)


def _lacking(permission: str) -> FootnoteError:
    return FootnoteError(
        f"The bot lacks the permission {permission} here; allow it under Edit Channel, Permissions."
    )


@contextmanager
def _needing(permission: str) -> Iterator[None]:
    """Discord doesn't say which permission is missing, but each step needs only one more than the last."""
    try:
        yield
    except UndeliverableError as error:
        if isinstance(error.__cause__, discord.HTTPException) and error.__cause__.code in _NOT_PERMITTED:
            raise _lacking(permission) from error
        raise


@contextmanager
def _unless_gone() -> Iterator[None]:
    try:
        yield
    except UndeliverableError as error:
        if not isinstance(error.__cause__, discord.NotFound):
            raise
