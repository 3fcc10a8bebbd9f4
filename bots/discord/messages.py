"""Discord's messages in, jobs out."""

import asyncio
import logging
import re
from contextlib import suppress
from datetime import timedelta
from weakref import WeakValueDictionary

import discord

from bots.commands.context import Desk, Screen, number_from, said
from bots.discord import direct
from bots.discord.api import blocking, explained
from bots.discord.places import attachments_of, caller_for
from bots.listening import Earlier, Heard, understand, withdrawal
from bots.phrases import without_address_mark
from bots.replies.paragraphs import bold
from core import clock
from core.errors import FootnoteError, UnavailableError
from core.jobs import Attachment, Job, Place, Question, Request, Say
from core.language.text import clean
from core.protocols import JobQueue

log = logging.getLogger(__name__)

# Discord never sends a message twice, so one that can't be recorded is kept here and tried again.
RETRY_SECONDS = 2
GIVE_UP_AFTER = timedelta(hours=24)
LOOK_BACK = 10
CANT_READ_ROLE_MENTIONS = (
    "You mentioned my role, and without the Message Content intent I can't read such messages;"
    " mention me by name, or use /ask."
)


class Messages:
    def __init__(self, client: discord.Client, desk: Desk, queue: JobQueue) -> None:
        self._client = client
        self._desk = desk
        self._queue = queue
        self.servers = direct.Servers(client, desk)
        self._turns: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    async def on_message(self, message: discord.Message) -> None:
        if message.author.bot or message.is_system() or not (message.content or self.is_addressed(message)):
            return None
        # One thread's messages are recorded in the order they came.
        is_thread = not isinstance(message.channel, discord.TextChannel)
        async with self._turns.setdefault(message.channel.id if is_thread else message.id, asyncio.Lock()):
            while True:
                try:
                    with explained():
                        chosen, choice = (None, None) if message.guild else await self._server_for(message)
                        heard = await self._heard(message, chosen)
                    return await asyncio.to_thread(self._submit, message, heard, choice)
                except UnavailableError as error:
                    if clock.now() - message.created_at > GIVE_UP_AFTER:
                        log.error("Message %d is given up: %s", message.id, error)
                        return None
                    log.warning("Message %d is not recorded yet: %s", message.id, error)
                    await asyncio.sleep(RETRY_SECONDS)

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
            if job := withdrawal(self._desk, place, text, at, is_thread=is_thread, forum_title=forum_title):
                self._queue.submit(job)

        # After the message itself has been recorded.
        async with self._turns.setdefault(
            channel_id if parent_id != channel_id else message_id, asyncio.Lock()
        ):
            while clock.now() - at < GIVE_UP_AFTER:
                with suppress(UnavailableError):
                    await asyncio.to_thread(submit)
                    return
                await asyncio.sleep(RETRY_SECONDS)

    def _submit(self, message: discord.Message, heard: Heard, choice: Say | None) -> None:
        request: Request | None
        if choice:
            request = choice
        elif heard.addressed and not message.content and self._mentions_role(message):
            request = Say(text=CANT_READ_ROLE_MENTIONS)
        else:
            request = understand(self._desk, heard)
        if request is None:
            return

        async def show_typing() -> None:
            await message.channel.typing()

        is_asked = isinstance(request, Question) and not request.unprompted
        job = Job(place=heard.caller.place, asked_at=heard.at, request=request)
        self._queue.submit(
            job, (lambda: blocking(self._client, show_typing())) if is_asked else None, wait=False
        )

    async def _heard(self, message: discord.Message, chosen: direct.Channel | None) -> Heard:
        channel, author = message.channel, message.author
        if message.guild and isinstance(channel, discord.PartialMessageable):
            channel = await self._client.fetch_channel(channel.id)  # type: ignore[assignment]
        if message.guild and message.attachments and not isinstance(author, discord.Member):
            # A message from the history comes without its author's roles, which an upload depends on.
            with suppress(discord.NotFound):
                author = await message.guild.fetch_member(author.id)
        caller = caller_for(
            self._desk.settings.discord,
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
        return Heard(
            caller=caller,
            at=message.created_at,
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


def _files_of(message: discord.Message) -> tuple[Attachment, ...]:
    return attachments_of(file.to_dict() | {"title": file.title} for file in message.attachments)
