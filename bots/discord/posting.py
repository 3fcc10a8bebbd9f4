"""The ways a reply can reach someone in Discord, best first."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from io import BytesIO
from typing import Any, cast

import discord

from bots.commands.context import Screen
from bots.discord.api import ORIGINAL, SILENT, message_link
from bots.discord.responding import messages_of
from bots.replies.buttons import Button
from bots.replies.hand_offs import call_for_help
from bots.replies.layout import buttons_under, echo, lay_out
from bots.replies.paragraphs import Paragraph, line, note
from bots.replies.repeats import UNNAMED_THREAD
from core import clock
from core.errors import UnavailableError
from core.jobs import HandOff, Job, LateAnswer, Question, QuizStep, Say
from core.language.text import one_line, shorten
from core.outcomes import HelpRequest, HelpThread, Notice, Reply
from core.protocols import DetourError

THREAD_NAME_CHARS = 90
THREAD_EXISTS = 160004
NO_HISTORY = 160002
UNKNOWN_CHANNEL = 10003
UNKNOWN_WEBHOOK = 10015
# Discord remembers a nonce for "a few minutes".
NONCE_TRUSTED = timedelta(minutes=1)
CLOCK_MARGIN = timedelta(seconds=2)
TOKEN_LIFE = timedelta(minutes=14)
DEFERRAL_DEADLINE = timedelta(seconds=5)

_FORUM_NOTICE = "I now answer from this forum"
_NO_THREAD = "I can't open a thread here: that needs Create Public Threads and Send Messages in Threads."
_FOLLOW_UP = "Discord won't let me open a thread just now. To follow up, reply to this message."


class Posting:
    """One attempt at one job's reply. `since` is set when an earlier attempt may have posted."""

    def __init__(self, client: discord.Client, job: Job, since: datetime | None) -> None:
        self._client = client
        self._job = job
        self._place = job.place
        self._since = since
        self._buttons: Sequence[Button] = ()  # under the reply, by whichever route it goes

    async def start_thread(self) -> Job:
        """Turn a command's response into the question, with a thread under it."""
        try:
            message = await self._respond(echo(self._job))
            if not await self._has_question_thread(message.id):
                return self._job.moved(threadless=True)
        except discord.HTTPException as error:
            _unless_passing(error)
            return self._job
        return self._job.moved(route="thread", thread_id=str(message.id), status_id=None, threadless=False)

    async def start_status(self, paragraphs: Sequence[Paragraph]) -> Job:
        try:
            if self._place.token:
                return self._job.moved(status_id=str((await self._respond(paragraphs)).id))
            return self._job.moved(status_id=str(await self._send(self._here, paragraphs, "opening")))
        except discord.HTTPException as error:
            _unless_passing(error)
            return self._job

    async def tell_forum(self, paragraphs: Sequence[Paragraph]) -> None:
        """A command is run inside one post, which few of a forum's members will open."""
        with suppress(discord.Forbidden):
            forum = await self._client.fetch_channel(int(self._place.channel_id))
            if isinstance(forum, discord.ForumChannel) and not forum.flags.require_tag:
                text = self._messages(paragraphs)[0]["content"]
                await forum.create_thread(name=_FORUM_NOTICE, content=text, allowed_mentions=SILENT)

    async def announce(self, paragraphs: list[Paragraph]) -> str:
        if self._place.token:
            await self._respond(paragraphs)
            return ""
        return str(await self._send(self._here, paragraphs, "note"))

    async def retract(self) -> None:
        await self._client.http.delete_message(self._here, self._place.note_id or "")

    async def call_helpers(self, call: HelpRequest) -> HelpThread:
        hand_off = self._job.request
        assert isinstance(hand_off, HandOff)
        assert hand_off.channel_id
        channel_id, thread_id = hand_off.channel_id, hand_off.thread_id
        pings = discord.AllowedMentions.none()
        pings.users = [discord.Object(who.platform_id) for who in call.helpers if who.kind == "user"]
        pings.roles = [discord.Object(who.platform_id) for who in call.helpers if who.kind == "group"]
        try:
            message_id = await self._send(int(thread_id or channel_id), call_for_help(call), "call", pings)
        except discord.NotFound as error:
            if not (thread_id and error.code == UNKNOWN_CHANNEL):
                raise
            # The thread could never be opened. If its first message is in the channel, the question is too.
            await self._client.http.get_message(channel_id, thread_id)
            thread_id = None
            message_id = await self._send(int(channel_id), call_for_help(call), "call", pings)
        if not thread_id:
            with suppress(discord.HTTPException, discord.RateLimited):
                await self._open_thread(channel_id, message_id, call.question)
        url = message_link(self._place.workspace_id, thread_id or channel_id, message_id)
        return HelpThread(channel_id=channel_id, thread_id=thread_id or str(message_id), url=url)

    async def send_file(self, name: str, content: bytes, caption: str) -> None:
        """In the place of the private response, so that a repeat leaves one."""
        await self._respond([line(caption)], attachments=[discord.File(BytesIO(content), name)])

    async def deliver(self, reply: Reply | Notice) -> None:
        place, paragraphs = self._place, lay_out(reply)
        self._buttons = buttons_under(reply)
        is_error = isinstance(reply, Reply) and bool(reply.response.error)
        is_first_answer = isinstance(self._job.request, Question) and not (place.thread_id or is_error)
        why = [note(_FOLLOW_UP if place.threadless else _NO_THREAD)] * is_first_answer
        try:
            if place.route == "aside":
                await self._send_directly(paragraphs)
            elif place.status_id == ORIGINAL:
                await self._respond(echo(self._job) + paragraphs + why * (place.route == "command"))
            elif place.status_id:
                await self._update_status(int(place.status_id), paragraphs)
            elif place.threadless:
                await self._send(self._here, paragraphs + why, reply_to=self._asking_message)
            elif self._wants_thread:
                if not await self._has_question_thread(int(place.message_id)):
                    raise DetourError(self._job.moved(threadless=True))
                await self._send(int(place.message_id), paragraphs)
            else:
                await self._send(self._here, paragraphs)
        except discord.HTTPException as error:
            _unless_passing(error)
            if isinstance(self._job.request, LateAnswer) and error.code == UNKNOWN_CHANNEL:
                # It was answered in the channel, where its question must still be.
                asked = await self._client.http.get_message(place.channel_id, self._here)
                await self._send(int(place.channel_id), paragraphs, reply_to=int(asked["id"]))
                return
            if self._job.is_unprompted or (isinstance(reply, Notice) and reply.is_interim):
                raise
            await self._by_what_is_left(paragraphs, error)

    @property
    def _here(self) -> int:
        place = self._place
        return int(place.thread_id if place.thread_id and not place.threadless else place.channel_id)

    @property
    def _asking_message(self) -> int | None:
        is_typed = isinstance(self._job.request, Question | Say) and not self._place.token
        return int(self._place.message_id) if is_typed else None

    @property
    def _wants_thread(self) -> bool:
        return (
            self._place.route == "thread"
            and not (self._place.thread_id or self._place.threadless)
            and isinstance(self._job.request, Question)
        )

    async def _update_status(self, message_id: int, paragraphs: Sequence[Paragraph]) -> None:
        """A command's token works in any channel but runs out, while the bot's needs access but lasts."""
        if self._place.token and clock.now() - self._job.asked_at < TOKEN_LIFE:
            await self._respond(paragraphs)
        else:
            status = self._client.get_partial_messageable(self._here).get_partial_message(message_id)
            await status.edit(**self._messages(paragraphs)[0], allowed_mentions=SILENT)

    async def _by_what_is_left(self, paragraphs: list[Paragraph], refusal: discord.HTTPException) -> None:
        place = self._place
        try:
            if place.status_id and not place.is_private:
                # The command's token has run out, or the status message was deleted.
                await self._send(self._here, echo(self._job) + paragraphs)
                return
            # Only for a thread of our own: what is said in someone else's may not be meant for the channel.
            is_quiz = isinstance(self._job.request, QuizStep) and refusal.code == UNKNOWN_CHANNEL
            if is_quiz:  # Its opening has said why there is no thread.
                await self._send(int(place.channel_id), paragraphs)
                return
            if self._wants_thread or (place.token and place.route == "thread"):
                await self._send(
                    int(place.channel_id), [*paragraphs, note(_NO_THREAD)], reply_to=self._asking_message
                )
                return
        except discord.HTTPException as error:
            refusal = _unless_passing(error)
        try:
            why = note(f"I couldn't reply where you asked ({refusal.text}), so here it is.")
            await self._send_directly([*echo(self._job), *paragraphs, why])
        except discord.HTTPException as error:
            _unless_passing(error)
            with suppress(discord.HTTPException):
                await self._client.http.add_reaction(self._here, place.message_id, "⚠️")
            raise refusal from None

    async def _has_question_thread(self, message_id: int) -> bool:
        """False if Discord won't open it just now, as when it limits new threads, which lasts for minutes."""
        assert isinstance(self._job.request, Question)
        try:
            await self._open_thread(self._place.channel_id, message_id, self._job.request.text)
        except (discord.RateLimited, discord.HTTPException) as error:
            if isinstance(error, discord.Forbidden):
                raise
            if isinstance(error, discord.HTTPException) and error.status != 429:
                _unless_passing(error)
            # An earlier attempt may have opened it, and posted in it.
            try:
                await self._client.http.get_channel(message_id)
            except discord.NotFound:
                return False
        return True

    async def _open_thread(self, channel_id: str, message_id: int, question: str) -> None:
        try:
            await self._client.http.start_thread_with_message(
                channel_id, message_id, name=thread_name(question), auto_archive_duration=1440
            )
        except discord.HTTPException as error:
            if error.code != THREAD_EXISTS:
                raise

    async def _send(
        self,
        channel_id: int,
        paragraphs: Sequence[Paragraph],
        name: str = "",
        pings: discord.AllowedMentions = SILENT,
        reply_to: int | None = None,
    ) -> int:
        """Returns the last message's id. With a known nonce, Discord returns the earlier post."""
        channel = self._client.get_partial_messageable(channel_id)
        earlier = await self._earlier_posts(channel, reply_to)
        shared: dict[str, Any] = {"allowed_mentions": pings, "suppress_embeds": True}
        if reply_to:
            shared["reference"] = channel.get_partial_message(reply_to).to_reference(fail_if_not_exists=False)
        try:
            for number, part in enumerate(self._messages(paragraphs)):
                nonce = self._job.part_key(f"{name}{channel_id}:{number}")
                message = earlier.get(part["content"].strip()) or await channel.send(
                    **part, **shared, nonce=nonce
                )
        except discord.HTTPException as error:
            if reply_to and error.code == NO_HISTORY:
                return await self._send(channel_id, paragraphs, name, pings)
            raise
        return message.id

    async def _send_directly(self, paragraphs: Sequence[Paragraph]) -> None:
        direct = await self._client.create_dm(discord.Object(int(self._place.user_id)))
        await self._send(direct.id, paragraphs)

    def _messages(self, paragraphs: Sequence[Paragraph]) -> list[dict[str, Any]]:
        return messages_of(Screen(paragraphs, self._buttons))

    async def _earlier_posts(
        self, channel: discord.PartialMessageable, reply_to: int | None
    ) -> dict[str, discord.Message]:
        """Once a nonce may be forgotten, the same words from the bot since then count as the same post."""
        if self._since is None or clock.now() - self._since < NONCE_TRUSTED:
            return {}
        try:
            history = channel.history(limit=200, after=self._since - CLOCK_MARGIN)
            return {
                message.content: message
                async for message in history
                if message.author == self._client.user
                and (message.reference and message.reference.message_id) == reply_to
            }
        except discord.HTTPException as error:
            _unless_passing(error)
            return {}

    async def _respond(self, paragraphs: Sequence[Paragraph], **more: Any) -> discord.WebhookMessage:
        """Replace the deferral of a command, which fixed whether the reply is private."""
        assert self._client.application_id
        assert self._place.token
        webhook = discord.Webhook.partial(self._client.application_id, self._place.token, client=self._client)
        # Only an application's webhook may send private follow-ups, and `partial` can't make one.
        webhook.type = discord.WebhookType.application
        first, *rest = self._messages(paragraphs)
        try:
            message = await webhook.edit_message(
                cast(int, ORIGINAL), **first, **more, allowed_mentions=SILENT
            )
        except discord.NotFound as error:
            if error.code == UNKNOWN_WEBHOOK and clock.now() - self._job.asked_at < DEFERRAL_DEADLINE:
                raise UnavailableError("The command has not been deferred yet.") from error
            raise
        for part in rest:
            await webhook.send(
                **part, ephemeral=self._place.is_private, allowed_mentions=SILENT, suppress_embeds=True
            )
        return message


def thread_name(question: str) -> str:
    return shorten(one_line(question), THREAD_NAME_CHARS) or UNNAMED_THREAD


def _unless_passing(error: discord.HTTPException) -> discord.HTTPException:
    """An outage or a bad bot token is no reason to take another route: the job waits instead."""
    if error.status >= 500 or error.status == 429 or (error.status == 401 and error.code == 0):
        raise error
    return error
