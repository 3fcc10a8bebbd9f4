"""Discord's events that concern followed channels."""

import asyncio
from collections.abc import Callable
from functools import partial

import discord

from bots.discord.places import is_private
from bots.discord.retrying import until_recorded
from bots.following import Change, Watcher
from core import clock


class Watching:
    def __init__(self, client: discord.Client, watcher: Watcher) -> None:
        self._client = client
        self._watcher = watcher
        self._turn = asyncio.Lock()

    async def catch_up(self, guild: discord.Guild) -> None:
        await self._surely(partial(self._watcher.read_again, _workspace(guild.id)))

    async def on_message(self, message: discord.Message) -> None:
        is_ours = self._client.user in (message.author, *message.mentions)
        if message.guild and not (is_ours or message.is_system()):
            await self._changed(message.guild.id, message.channel.id, message.id, is_new=True)

    async def on_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        if event.message.edited_at and event.message.author != self._client.user:
            await self._changed(event.guild_id, event.channel_id, event.message_id)

    async def on_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._changed(event.guild_id, event.channel_id, event.message_id)

    async def on_bulk_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        for message_id in event.message_ids:
            await self._changed(event.guild_id, event.channel_id, message_id)

    async def on_thread(self, event: discord.RawThreadUpdateEvent | discord.RawThreadDeleteEvent) -> None:
        await self._changed(event.guild_id, event.parent_id, event.thread_id)

    async def on_pins(self, channel: discord.abc.GuildChannel | discord.Thread, _last: object) -> None:
        await self._surely(
            partial(self._watcher.read_again, _workspace(channel.guild.id), str(channel.id), ["pins"])
        )

    async def on_channel_update(self, _before: object, channel: discord.abc.GuildChannel) -> None:
        where = _workspace(channel.guild.id), str(channel.id)
        await self._surely(partial(self._watcher.privacy_is, *where, is_private=is_private(channel)))

    async def on_role_update(self, before: discord.Role, role: discord.Role) -> None:
        if role.is_default() and before.permissions.view_channel != role.permissions.view_channel:
            for channel in role.guild.channels:
                await self.on_channel_update(None, channel)

    async def on_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        await self._surely(
            partial(self._watcher.channel_deleted, _workspace(channel.guild.id), str(channel.id))
        )

    async def _changed(
        self, guild_id: int | None, channel_id: int, message_id: int, *, is_new: bool = False
    ) -> None:
        if guild_id is None:
            return
        workspace, channel = _workspace(guild_id), self._client.get_channel(channel_id)
        if channel is None:  # An archived thread is not kept in memory.
            change = Change(str(message_id), str(channel_id) * (message_id != channel_id), is_new)
            await self._surely(partial(self._watcher.changed_in_thread, workspace, str(channel_id), change))
            return
        # A forum post's first message has the post's id, and counts as the forum's.
        is_reply = isinstance(channel, discord.Thread) and message_id != channel_id
        parent_id = channel.parent_id if isinstance(channel, discord.Thread) else channel_id
        change = Change(str(message_id), str(channel_id) * is_reply, is_new)
        await self._surely(partial(self._watcher.changed, workspace, str(parent_id), change))

    async def _surely(self, record: Callable[[], None]) -> None:
        """In turns, so that an outage leaves questions their threads."""
        since = clock.now()
        async with self._turn:
            await until_recorded(partial(asyncio.to_thread, record), since)


def _workspace(guild_id: int) -> str:
    return f"discord:{guild_id}"
