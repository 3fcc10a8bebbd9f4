"""Which server a direct message asks. Its sender sees what they could see in one of its channels."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

import discord

from bots.commands.context import CommandServices
from bots.discord.places import is_welcome
from core.jobs import Say
from core.language.text import shorten
from core.store import activity, channels

ACTION = "server:"
SWITCH_WORDS = ("server", "servers", "switch", "switch server", "change server")
# Each is a request, so those where the sender has used the bot are tried first.
MOST_SERVERS = 50
MOST_CHOICES = 25  # Discord allows a message no more buttons
_LABEL_CHARS = 38

Channel = discord.TextChannel | discord.ForumChannel


@dataclass(frozen=True, slots=True)
class Servers:
    client: discord.Client
    services: CommandServices

    async def chosen(self, user_id: int) -> Channel | None:
        """Checked each time, since they may have left the server or lost the channel."""
        stored = await asyncio.to_thread(self._stored, user_id)
        return await self.allowed(user_id, int(stored)) if stored else None

    async def allowed(self, user_id: int, channel_id: int) -> Channel | None:
        channel = self.client.get_channel(channel_id)
        if not (isinstance(channel, Channel) and self._is_welcome(channel.guild)):
            return None
        member = await _member(channel.guild, user_id)
        return channel if member and _may_ask(member, channel) else None

    async def options(self, user_id: int) -> list[Channel]:
        """One channel for each knowledge base that they can ask."""
        found: list[Channel] = []
        used = await asyncio.to_thread(self._used_by, user_id)
        servers = sorted(
            filter(self._is_welcome, self.client.guilds), key=lambda g: f"discord:{g.id}" not in used
        )
        for member in await asyncio.gather(*(_member(guild, user_id) for guild in servers[:MOST_SERVERS])):
            if member:
                guild = member.guild
                bound = await asyncio.to_thread(self._bindings, guild)
                theirs: list[Channel] = [
                    c
                    for c in (*guild.text_channels, *guild.forums)
                    if isinstance(c, Channel) and _may_ask(member, c)
                ]
                found += {bound.get(str(channel.id)): channel for channel in reversed(theirs)}.values()
        return sorted(found, key=lambda channel: (channel.guild.name, channel.position))[:MOST_CHOICES]

    def choose(self, user_id: int, channel: Channel) -> None:
        with self.services.database.write() as connection:
            channels.choose_for_direct(connection, f"discord:{user_id}", str(channel.id))

    def _stored(self, user_id: int) -> str | None:
        with self.services.database.read() as connection:
            return channels.chosen_for_direct(connection, f"discord:{user_id}")

    def _used_by(self, user_id: int) -> set[str]:
        with self.services.database.read() as connection:
            return activity.workspaces_of(connection, f"discord:{user_id}")

    def _bindings(self, guild: discord.Guild) -> dict[str, object]:
        with self.services.database.read() as connection:
            return dict(channels.bindings_in(connection, f"discord:{guild.id}"))

    def _is_welcome(self, guild: discord.Guild) -> bool:
        return is_welcome(guild, self.services.settings.discord)


def question_about(options: list[Channel], message_id: int | None) -> Say:
    """With the message that is then to be answered."""
    servers = [channel.guild for channel in options]
    choices = tuple(
        (
            name_of(channel, with_channel=servers.count(channel.guild) > 1),
            f"{ACTION}{channel.id}:{message_id or ''}",
        )
        for channel in options
    )
    return Say(
        text="Whose documents shall I answer from? Say “server” to choose again later.", choices=choices
    )


def name_of(channel: Channel, *, with_channel: bool = True) -> str:
    return (
        shorten(channel.guild.name, _LABEL_CHARS) + f" #{shorten(channel.name, _LABEL_CHARS)}" * with_channel
    )


async def _member(guild: discord.Guild, user_id: int) -> discord.Member | None:
    with suppress(discord.NotFound):
        return await guild.fetch_member(user_id)
    return None


def _may_ask(member: discord.Member, channel: Channel) -> bool:
    allowed = channel.permissions_for(member)
    return allowed.view_channel and allowed.send_messages and not member.pending
