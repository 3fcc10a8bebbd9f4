"""Finding what was asked while the bot was away, which Discord does not replay to a fresh connection."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from datetime import timedelta
from itertools import takewhile

import discord

from bots.discord.api import explained
from core import clock
from core.errors import UnavailableError

log = logging.getLogger(__name__)

# Older questions would only get an apology.
LOOK_BACK = timedelta(hours=1)
# Bounds on the requests that one reconnection makes, for each server.
MOST_CHANNELS = 100
MOST_MESSAGES = 500
TRIES = 3


async def recent_messages(
    guild: discord.Guild, wanted: Callable[[discord.Message], bool]
) -> AsyncIterator[discord.Message]:
    """Each channel's oldest first. Those that have had their reply are among them, with known job ids."""
    since = clock.now() - LOOK_BACK
    oldest_id = discord.utils.time_snowflake(since)
    channels: list[discord.TextChannel | discord.Thread] = [*guild.text_channels, *guild.threads]
    active = [
        channel for channel in channels if (channel.last_message_id or 0) > oldest_id and _may_read(channel)
    ]
    waiting = sorted(active, key=lambda channel: -(channel.last_message_id or 0))[:MOST_CHANNELS]
    pause = 0.0
    for _ in range(TRIES):
        # Those that failed wait for the next round, so that they hold up no other channel.
        await asyncio.sleep(pause)
        this_round, waiting, pause = waiting, [], 0.0
        for channel in this_round:
            try:
                with explained():
                    history = channel.history(limit=MOST_MESSAGES, after=since, oldest_first=False)
                    messages = [message async for message in history]
            except (UnavailableError, discord.HTTPException) as error:
                log.warning("Couldn't look for missed mentions in the channel %d: %s", channel.id, error)
                if isinstance(error, UnavailableError):
                    waiting.append(channel)
                    pause = max(pause, error.retry_after)
                continue
            follow_ups = _since_last_reply(channel, messages)
            for message in reversed([*follow_ups, *filter(wanted, messages[len(follow_ups) :])]):
                yield message


def _since_last_reply(
    channel: discord.TextChannel | discord.Thread, newest_first: list[discord.Message]
) -> list[discord.Message]:
    """What may be a follow-up in a thread that the bot is part of. Listening decides, as if it came now."""
    if not isinstance(channel, discord.Thread):
        return []
    bot_id = channel.guild.me.id
    after = list(takewhile(lambda message: message.author.id != bot_id, newest_first))
    return after if len(after) < len(newest_first) or channel.owner_id == bot_id else []


def _may_read(channel: discord.TextChannel | discord.Thread) -> bool:
    """Asked first, because Discord bans an address that is refused too often."""
    try:
        return channel.permissions_for(channel.guild.me).read_message_history
    except discord.ClientException:  # The thread's channel is not one that the bot can see.
        return False
