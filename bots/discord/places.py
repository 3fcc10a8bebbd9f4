"""Who and where, from discord.py's objects."""

from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any

import discord

from bots.commands.context import Caller
from bots.discord import content
from core.jobs import Attachment, Place
from core.language.text import clean
from core.settings import DiscordSettings


def caller_for(
    settings: DiscordSettings,
    guild_id: int | None,
    channel: discord.abc.Snowflake,
    user: discord.User | discord.Member,
    *,
    may_manage: bool,
    **fields: str | None,
) -> Caller:
    """`fields` are those of a Place that depend on how the request came."""
    in_thread = isinstance(channel, discord.Thread)
    place = Place.model_validate(
        {
            "platform": "discord",
            "workspace_id": str(guild_id or ""),
            "channel_id": str(channel.parent_id if isinstance(channel, discord.Thread) else channel.id),
            "thread_id": str(channel.id) if in_thread else None,
            "user_id": str(user.id),
            "home": str(guild_id) in settings.guild_ids,
            "direct": guild_id is None,
            **fields,
        }
    )
    roles = {str(role.id) for role in user.roles} if isinstance(user, discord.Member) else set()

    def as_if_in(server_id: str, channel_id: str) -> Caller:
        there = {"workspace_id": server_id, "channel_id": channel_id, "home": server_id in settings.guild_ids}
        return Caller(place.model_copy(update=there | {"direct": False}), lambda: False)

    return Caller(
        place,
        lambda: may_manage,
        roles.__contains__,
        display_name=lambda: user.display_name,
        as_if_in=as_if_in,
        fits=content.fits,
    )


def attachments_of(payloads: Iterable[Mapping[str, Any]]) -> tuple[Attachment, ...]:
    return tuple(
        Attachment(id=str(file["id"]), name=clean(_name(file)), url=file["url"], size=file["size"])
        for file in payloads
    )


def _name(file: Mapping[str, Any]) -> str:
    """Discord strips Thai and other scripts from `filename`, and keeps the real name in `title`."""
    title, suffix = file.get("title"), PurePosixPath(file["filename"]).suffix
    return str(title).removesuffix(suffix) + suffix if title else str(file["filename"])
