"""What a worker asks Discord about a thread or a member."""

from contextlib import suppress

import discord

from bots.discord.api import message_link, require_content
from core.language.text import clean
from core.places import Appointee, Place
from core.study import ThreadPost

MOST_POSTS = 300


async def thread_posts(client: discord.Client, place: Place) -> list[ThreadPost]:
    assert place.thread_id
    await require_content(client)
    thread = client.get_partial_messageable(int(place.thread_id))
    messages = [message async for message in thread.history(limit=MOST_POSTS)]
    # The message that a thread starts from lies in the channel, except in a forum.
    with suppress(discord.HTTPException):
        messages.append(await client.get_partial_messageable(int(place.channel_id)).fetch_message(thread.id))
    return [
        ThreadPost(
            author=message.author.display_name,
            text=clean(message.clean_content),
            url=message_link(place.workspace_id, message.channel.id, message.id),
        )
        for message in reversed(messages)
        if message.content and not message.author.bot
    ]


async def is_admin_of(client: discord.Client, place: Place, appointed: list[Appointee]) -> bool:
    """Whether the place's user is an admin who can still see its channel."""
    try:
        guild = await client.fetch_guild(int(place.workspace_id))
        member = await guild.fetch_member(int(place.user_id))
        channel = await guild.fetch_channel(int(place.channel_id))
    except (discord.NotFound, discord.Forbidden):
        return False
    ids = {str(member.id), *(str(role.id) for role in member.roles)}
    is_admin = member.guild_permissions.manage_guild or any(who.platform_id in ids for who in appointed)
    return is_admin and channel.permissions_for(member).view_channel
