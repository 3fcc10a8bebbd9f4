"""Discord's messages in, jobs out."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from weakref import WeakValueDictionary

import discord

from bots.commands.context import CommandServices, Screen, number_from, said
from bots.discord import direct
from bots.discord.api import blocking
from bots.discord.places import attachments_of, caller_for
from bots.discord.retrying import until_recorded
from bots.listening import Earlier, IncomingMessage, request_in, withdrawal
from bots.phrases import without_address_mark
from bots.replies.paragraphs import bold
from core import clock
from core.errors import FootnoteError
from core.jobs import Attachment, Job, Question, Request, Say
from core.language.text import clean
from core.places import Place
from core.protocols import JobQueue
from core.store import jobs

# Pinning a message, or a link's preview, sends it again with the time of its last edit.
FRESH_EDIT = timedelta(hours=1)
LOOK_BACK = 10
CANT_READ_ROLE_MENTIONS = (
    "You mentioned my role, and without the Message Content intent I can't read such messages;"
    " mention me by name, or use /ask."
)


class Messages:
    def __init__(self, client: discord.Client, services: CommandServices, queue: JobQueue) -> None:
        self._client = client
        self._services = services
        self._queue = queue
        self.servers = direct.Servers(client, services)
        self._turns: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    async def on_message(self, message: discord.Message) -> None:
        if message.author.bot or message.is_system() or not (message.content or self.is_addressed(message)):
            return

        async def record() -> None:
            chosen, choice = (None, None) if message.guild else await self._server_for(message)
            incoming = await self._incoming(message, chosen)
            await asyncio.to_thread(self._submit, message, incoming, choice)

        # One thread's messages are recorded in the order they came.
        is_thread = not isinstance(message.channel, discord.TextChannel)
        async with self._turns.setdefault(message.channel.id if is_thread else message.id, asyncio.Lock()):
            await until_recorded(record, _written_at(message))

    async def choose_server(self, interaction: discord.Interaction, argument: str) -> Screen:
        """The argument is a channel's id, and that of the message which is waiting for this, if any."""
        channel_id, _, message_id = argument.partition(":")
        channel = await self.servers.allowed(interaction.user.id, number_from(channel_id, 20))
        if channel is None or interaction.guild_id:
            raise FootnoteError("You can no longer ask there; say “server” to see where you can.")
        await asyncio.to_thread(self.servers.choose, interaction.user.id, channel)
        if message_id and isinstance(interaction.channel, discord.abc.Messageable):
            with suppress(discord.NotFound):
                await self.on_message(await interaction.channel.fetch_message(number_from(message_id, 20)))
        return said("Here I now answer as in ", bold(direct.name_of(channel)), ".")

    async def _server_for(self, message: discord.Message) -> tuple[direct.Channel | None, Say | None]:
        """The channel that a direct message is taken to be in, or else the question which one."""
        user_id, is_switching = (
            message.author.id,
            message.content.strip(" .!?").casefold() in direct.SWITCH_WORDS,
        )
        if not is_switching and (chosen := await self.servers.chosen(user_id)):
            return chosen, None
        options = await self.servers.options(user_id)
        if len(options) == 1 and not is_switching:
            await asyncio.to_thread(self.servers.choose, user_id, options[0])
            return options[0], None
        return None, direct.question_about(options, None if is_switching else message.id) if options else None

    async def on_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        message = event.message
        # A link's preview arrives as an update too.
        if message.edited_at and not message.author.bot:
            channel, text = message.channel, self._typed_text(message)
            title = (
                clean(channel.name)
                if isinstance(channel, discord.Thread) and channel.id == message.id
                else ""
            )
            await self._follow(event.guild_id, event.channel_id, message.id, text, forum_title=title)
            if self._may_be_newly_addressed(message):
                await self.on_message(message)

    def _may_be_newly_addressed(self, message: discord.Message) -> bool:
        """An edit doesn't say what was there before. A mention that has been answered has its job already."""
        now, retention = clock.now(), self._services.settings.retention
        is_remembered = not retention or now - message.created_at < retention
        is_fresh = now - _written_at(message) < FRESH_EDIT
        return bool(message.guild) and self.is_addressed(message) and is_fresh and is_remembered

    async def on_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._follow(event.guild_id, event.channel_id, event.message_id)

    async def on_bulk_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        for message_id in event.message_ids:
            await self._follow(event.guild_id, event.channel_id, message_id)

    async def on_thread_update(self, before: discord.Thread, after: discord.Thread) -> None:
        if before.name != after.name and isinstance(after.parent, discord.ForumChannel):
            await self._follow(after.guild.id, after.parent_id, after.id, clean(after.name))

    async def on_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        await self._follow(event.guild_id, event.parent_id, event.thread_id, is_thread=True)

    async def _follow(
        self,
        guild_id: int | None,
        channel_id: int,
        message_id: int,
        text: str = "",
        *,
        is_thread: bool = False,
        forum_title: str = "",
    ) -> None:
        channel = self._client.get_channel(channel_id)
        parent_id = channel.parent_id if isinstance(channel, discord.Thread) else channel_id
        place = Place.in_channel(f"discord:{guild_id or ''}", str(parent_id), message_id=str(message_id))
        at = max(clock.now(), discord.utils.snowflake_time(message_id + (1 << 22)))

        def submit() -> None:
            if job := withdrawal(
                self._services, place, text, at, is_thread=is_thread, forum_title=forum_title
            ):
                self._queue.submit(job)

        # After the message itself has been recorded.
        async with self._turns.setdefault(
            channel_id if parent_id != channel_id else message_id, asyncio.Lock()
        ):
            await until_recorded(lambda: asyncio.to_thread(submit), at)

    def _submit(self, message: discord.Message, incoming: IncomingMessage, choice: Say | None) -> None:
        request: Request | None
        if choice:
            request = choice
        elif incoming.addressed and not message.content and self._mentions_role(message):
            request = Say(text=CANT_READ_ROLE_MENTIONS)
        else:
            request = request_in(self._services, incoming)
        if request is None:
            return

        async def show_typing() -> None:
            await message.channel.typing()

        is_asked = isinstance(request, Question) and not request.unprompted
        job = Job(place=incoming.caller.place, asked_at=incoming.at, request=request)
        self._queue.submit(
            job, (lambda: blocking(self._client, show_typing())) if is_asked else None, wait=False
        )

    async def _incoming(self, message: discord.Message, chosen: direct.Channel | None) -> IncomingMessage:
        channel, author = message.channel, message.author
        if message.guild and isinstance(channel, discord.PartialMessageable):
            channel = await self._client.fetch_channel(channel.id)  # type: ignore[assignment]
        if message.guild and message.attachments and not isinstance(author, discord.Member):
            # A message from the history comes without its author's roles, which an upload depends on.
            with suppress(discord.NotFound):
                author = await message.guild.fetch_member(author.id)
        caller = caller_for(
            self._services.settings.discord,
            message.guild.id if message.guild else None,
            channel,
            author,
            may_manage=isinstance(author, discord.Member) and author.guild_permissions.manage_guild,
            as_in=chosen,
            message_id=str(message.id),
            route="thread" if message.guild else "direct",
        )
        resolved = message.reference and message.reference.resolved
        original = (
            resolved
            if isinstance(resolved, discord.Message) and resolved.author != self._client.user
            else None
        )
        others = [user for user in message.mentions if user != self._client.user]
        is_post = isinstance(channel, discord.Thread) and channel.id == message.id
        incoming = IncomingMessage(
            caller=caller,
            at=_written_at(message),
            text=self._typed_text(message),
            addressed=self.is_addressed(message),
            to_someone_else=bool(others or message.role_mentions or message.mention_everyone or original),
            in_thread=isinstance(channel, discord.Thread),
            forum_title=clean(channel.name) if is_post and isinstance(channel, discord.Thread) else None,
            replied_to=self._typed_text(original) if original else None,
            replied_to_id=str(original.id) if original else None,
            attachments=_files_of(message) or (_files_of(original) if original else ()),
            earlier=lambda: blocking(self._client, self._earlier(message)),
        )
        if (
            isinstance(resolved, discord.Message)
            and not (original or incoming.in_thread or caller.place.direct)
            and (first_id := await asyncio.to_thread(self._conversation_of, resolved, caller.place))
        ):
            there = caller.place.model_copy(update={"thread_id": first_id, "threadless": True})
            # What stands above it in the channel is other people's talk.
            return replace(incoming, caller=replace(caller, place=there), in_thread=True, earlier=list)
        return incoming

    def _conversation_of(self, answer: discord.Message, place: Place) -> str | None:
        """For our answer in a channel: the id that its conversation's thread would have had."""
        command = answer.interaction_metadata
        asked_id = command.id if command else answer.reference and answer.reference.message_id
        with self._services.database.read() as connection:
            session_id = jobs.session_of(connection, place.model_copy(update={"message_id": str(asked_id)}))
        first_id = session_id and session_id.rpartition(":")[2]
        # A command's response that a thread hangs from is the question, and the answer is in the thread.
        return first_id if first_id != str(answer.id) else None

    def is_addressed(self, message: discord.Message) -> bool:
        return not message.guild or self._client.user in message.mentions or self._mentions_role(message)

    def _mentions_role(self, message: discord.Message) -> bool:
        """Autocomplete often picks the role that Discord makes for the bot, which has the same name."""
        return bool(message.guild and message.guild.self_role in message.role_mentions)

    def _typed_text(self, message: discord.Message) -> str:
        """Without the mention of the bot, and with other mentions as names."""
        assert self._client.user
        own_role = message.guild and message.guild.self_role
        names = {f"@{user.id}": f"@{user.display_name}" for user in message.mentions}
        names |= {f"@&{role.id}": f"@{role.name}" for role in message.role_mentions}
        names |= {f"#{channel.id}": f"#{channel.name}" for channel in message.channel_mentions}
        names |= {f"@{self._client.user.id}": "", f"@&{own_role and own_role.id}": ""}
        text = re.sub(r"<(@[!&]?|#)(\d+)>", lambda m: names.get(m[1].rstrip("!") + m[2], ""), message.content)
        return without_address_mark(clean(text))

    async def _earlier(self, message: discord.Message) -> list[Earlier]:
        channel = message.channel
        found: list[Earlier] = []
        with suppress(discord.HTTPException):
            async for above in channel.history(limit=LOOK_BACK, before=message):
                if above.author == self._client.user or self.is_addressed(above):
                    return found
                found.append(self._as_earlier(above, starts_thread=above.id == channel.id))
            # The message that a thread starts from lies in the channel, not in the thread.
            if isinstance(channel, discord.Thread) and isinstance(channel.parent, discord.TextChannel):
                first = await channel.parent.fetch_message(channel.id)
                found.append(self._as_earlier(first, starts_thread=True))
        return found

    def _as_earlier(self, message: discord.Message, *, starts_thread: bool) -> Earlier:
        return Earlier(
            str(message.id), self._typed_text(message), message.created_at, starts_thread, _files_of(message)
        )


def _written_at(message: discord.Message) -> datetime:
    """An edit that adds the mention asks now, however old its message."""
    return message.edited_at or message.created_at


def _files_of(message: discord.Message) -> tuple[Attachment, ...]:
    return attachments_of(file.to_dict() | {"title": file.title} for file in message.attachments)
