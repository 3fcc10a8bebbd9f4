"""Reading a Discord channel as a source. Each request is a call of its own, with its own time limit."""

import re
from collections.abc import Awaitable, Callable, Iterator
from datetime import UTC, datetime
from typing import Any

import discord

from bots import phrases
from bots.discord.api import message_link, require_content
from bots.discord.places import is_private
from core.chats import Post, Thread
from core.errors import FootnoteError
from core.language.text import clean

Json = dict[str, Any]
Call = Callable[[Callable[[discord.Client], Awaitable[Any]]], Any]

PAGE_SIZE = 100
PINS_PAGE_SIZE = 50
_WRITTEN = (discord.MessageType.default.value, discord.MessageType.reply.value)
_OPEN_THREADS = (discord.ChannelType.public_thread.value, discord.ChannelType.news_thread.value)
_SOLVED = re.compile(r"\W*(?:solved|answered|resolved)\W*|\W*[✅✔☑]\W*", re.IGNORECASE)
_TAG = re.compile(r"<(?:(@[!&]?|#)(\d+)|t:(\d{1,11})(?::\w)?|a?(:\w+:)\d+)>")


def informs(message: Json, bot_user_id: object) -> bool:
    people = [message["author"], *message.get("mentions", [])]
    # A reply to the bot's announcement mentions it too, and is as little meant for the others.
    is_ours = any(person["id"] == str(bot_user_id) for person in people)
    return message["type"] in _WRITTEN and not is_ours and phrases.informs(_TAG.sub("", _words(message)))


class DiscordChannel:
    def __init__(self, call: Call, server_id: str, channel_id: str) -> None:
        self._call = call
        self._server_id = server_id
        self._id = channel_id
        self._bot_id = 0
        self._names: dict[str, str] = {}
        self._guild: discord.Guild | None = None
        self._channel: discord.abc.GuildChannel | None = call(self._look)
        self.name = clean(self._channel.name) if self._channel else ""
        self.is_private = is_private(self._channel)
        self.is_deleted = not self._channel and call(self._is_unknown)

    def check_readable(self) -> None:
        """Without these, Discord gives an empty history or empty messages, and no error."""
        self._call(self._check)

    def messages(self) -> list[Post]:
        if isinstance(self._channel, discord.ForumChannel):
            return [thread.first for thread in self.threads() if thread.first]
        return [*map(self._post, self._history(self._id))]

    def message(self, message_id: str, thread_id: str = "") -> Post | None:
        is_in_forum = isinstance(self._channel, discord.ForumChannel)
        where = thread_id or (message_id if is_in_forum else self._id)
        if where != self._id and not self._thread_named(where):
            return None
        found = self._if_there("get_message", where, message_id)
        return self._post(found) if found else None

    def pins(self) -> list[Post]:
        if isinstance(self._channel, discord.ForumChannel):
            raise FootnoteError("A forum has no pinned messages of its own; try /kb follow answers.")
        found: list[Json] = []
        while True:
            page = self._get("pins_from", self._id, PINS_PAGE_SIZE, found[-1]["pinned_at"] if found else None)
            found += page["items"]
            if not (page["has_more"] and page["items"]):
                return [self._post(pin["message"]) for pin in found]

    def threads(self) -> list[Thread]:
        # The active ones on both sides of the archived, or one that moves over meanwhile is in neither.
        listed = [*self._active(), *self._archived(), *self._active()]
        own = {thread["id"]: thread for thread in listed if self._is_open_here(thread)}
        return [self._thread(thread) for thread in own.values()]

    def thread(self, thread_id: str) -> Thread | None:
        return self._thread(found) if (found := self._thread_named(thread_id)) else None

    def canvases(self) -> list[Post]:
        raise FootnoteError("Only Slack has canvases.")

    async def _look(self, client: discord.Client) -> discord.abc.GuildChannel | None:
        """The server's list has even the channels that the bot can't see."""
        self._guild = await client.fetch_guild(int(self._server_id))
        channels = await self._guild.fetch_channels()
        self._names = {f"#{each.id}": f"#{each.name}" for each in channels if not is_private(each)}
        self._names |= {f"@&{role.id}": f"@{role.name}" for role in self._guild.roles}
        assert client.user
        self._bot_id = client.user.id
        return next((each for each in channels if str(each.id) == self._id), None)

    async def _is_unknown(self, client: discord.Client) -> bool:
        try:
            await client.http.get_channel(self._id)
        except (discord.NotFound, discord.Forbidden) as error:
            return isinstance(error, discord.NotFound)
        return False

    async def _check(self, client: discord.Client) -> None:
        await require_content(client)
        channel = await self._look(client)
        assert self._guild
        rights = channel and channel.permissions_for(await self._guild.fetch_member(self._bot_id))
        if not (rights and rights.view_channel and rights.read_message_history):
            raise FootnoteError("I can't read the channel; that needs View Channel and Read Message History.")

    def _active(self) -> list[Json]:
        return list(self._get("get_active_threads", self._server_id)["threads"])

    def _archived(self) -> Iterator[Json]:
        before = None
        while True:
            page = self._get("get_public_archived_threads", self._id, before, PAGE_SIZE)
            yield from page["threads"]
            if not (page["has_more"] and page["threads"]):
                return
            before = page["threads"][-1]["thread_metadata"]["archive_timestamp"]

    def _thread_named(self, thread_id: str) -> Json | None:
        found = self._if_there("get_channel", thread_id)
        return found if found and self._is_open_here(found) else None

    def _is_open_here(self, thread: Json) -> bool:
        return thread.get("parent_id") == self._id and thread["type"] in _OPEN_THREADS

    def _thread(self, thread: Json) -> Thread:
        found = {message["id"]: message for message in self._history(thread["id"])}
        title, is_solved = "", None
        if isinstance(self._channel, discord.ForumChannel):
            first = found.pop(thread["id"], None)
            # The title is its asker's words too, and goes with the first message.
            title = clean(thread["name"]) if first else ""
            if marks := {str(tag.id) for tag in self._channel.available_tags if _SOLVED.fullmatch(tag.name)}:
                is_solved = bool(marks & set(thread.get("applied_tags", [])))
        else:
            first = self._if_there("get_message", self._id, thread["id"])
        replies = [self._post(message) for message in reversed(found.values())]
        return Thread(thread["id"], self._post(first) if first else None, replies, title, is_solved)

    def _history(self, channel_id: str) -> Iterator[Json]:
        before = None
        while page := self._get("logs_from", channel_id, PAGE_SIZE, before):
            yield from page
            if len(page) < PAGE_SIZE:
                return
            before = page[-1]["id"]

    def _post(self, message: Json) -> Post:
        author = message["author"]
        people = {f"@{each['id']}": f"@{_name_of(each)}" for each in message.get("mentions", [])}

        def untag(tag: re.Match[str]) -> str:
            if tag[3]:  # Each reader is shown it in their own zone.
                time = datetime.fromtimestamp(int(tag[3]), UTC)
                return f"{time:%A} {time.day} {time:%B %Y, %H:%M} UTC"
            if tag[4]:
                return tag[4]
            key = tag[1].rstrip("!") + tag[2]
            if key == f"@{self._bot_id}":
                return ""
            return people.get(key) or self._names.get(key) or ("#channel" if tag[1] == "#" else "@someone")

        return Post(
            id=message["id"],
            url=message_link(self._server_id, message["channel_id"], message["id"]),
            author_id=author["id"],
            author=_name_of(author),
            at=datetime.fromisoformat(message["timestamp"]),
            text=clean(_TAG.sub(untag, _words(message))),
            informs=informs(message, self._bot_id),
            by_bot=bool(author.get("bot")),
        )

    def _get(self, method: str, *arguments: object) -> Any:
        return self._call(lambda client: getattr(client.http, method)(*arguments))

    def _if_there(self, method: str, *arguments: object) -> Json | None:
        async def ask(client: discord.Client) -> Any:
            try:
                return await getattr(client.http, method)(*arguments)
            except discord.NotFound:
                return None

        found: Json | None = self._call(ask)
        return found


def _words(message: Json) -> str:
    """A bot's announcement is often an embed. A link's preview is one too, of another type."""
    parts = [message.get("content", "")]
    for embed in message.get("embeds", []):
        if embed.get("type", "rich") == "rich":
            fields = (f"{field['name']}: {field['value']}" for field in embed.get("fields", []))
            parts += [embed.get("title", ""), embed.get("description", ""), *fields]
    return "\n\n".join(filter(None, parts))


def _name_of(user: Json) -> str:
    return clean(user.get("global_name") or user["username"])
