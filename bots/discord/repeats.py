"""Looking back at a question's message in Discord, and at the bot's repeats of it."""

from contextlib import suppress
from datetime import datetime
from typing import Any, cast

import discord

from bots.discord.api import SILENT
from bots.discord.posting import thread_name
from bots.replies.repeats import UNNAMED_THREAD, WITHDRAWN, holds_words, is_repeat
from core.jobs import Repeat

MOST_MESSAGES = 500


async def unsay(client: discord.Client, repeat: Repeat) -> None:
    assert client.user
    try:
        thread = cast(dict[str, Any], await client.http.get_channel(repeat.thread_id))
    except discord.NotFound:  # It could never be opened, so the bot spoke in the channel.
        thread = {"id": repeat.channel_id}
    channel = client.get_partial_messageable(int(thread["id"]))
    history = channel.history(limit=MOST_MESSAGES, after=discord.Object(repeat.thread_id))
    repeats = [m async for m in history if m.author == client.user and is_repeat(m.content, repeat)]
    changes: dict[str, Any] = {}
    if thread.get("owner_id") == str(client.user.id) and holds_words(thread["name"], repeat):
        changes["name"] = thread_name(repeat.new_name or UNNAMED_THREAD)
    if (repeats or changes) and thread.get("thread_metadata", {}).get("archived"):
        changes["archived"] = False
    if changes:
        await client.http.edit_channel(thread["id"], **changes)
    for message in repeats:
        await message.edit(content=WITHDRAWN, view=None, allowed_mentions=SILENT)


async def has_changed(
    client: discord.Client, channel_id: str, thread_id: str, message_id: str, since: datetime
) -> bool:
    """The message that a thread starts from lies in the channel, except in a forum."""
    for holder in (thread_id, channel_id):
        with suppress(discord.NotFound):
            edited = (await client.http.get_message(holder, message_id))["edited_timestamp"]
            return bool(edited and datetime.fromisoformat(edited) > since)
    return True
