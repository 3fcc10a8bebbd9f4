"""Who and where, from discord.py's objects."""

from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath
from typing import Any

import discord

from bots.commands.context import Caller
from bots.discord import content
from core.jobs import Attachment
from core.language.text import clean
from core.places import Place
from core.settings import DiscordSettings

_ROLE = 0  # the type of an overwrite


def caller_for(
    settings: DiscordSettings,
    guild_id: int | None,
    channel: discord.abc.Snowflake,
    user: discord.User | discord.Member,
    *,
    may_manage: bool,
    as_in: discord.abc.GuildChannel | None = None,
    **fields: str | None,
) -> Caller:
    """`fields` are those of a Place that depend on how the request came.

    A direct message is taken `as_in` the channel that its sender has chosen.
    """
    in_thread = isinstance(channel, discord.Thread)
    guild = user.guild if isinstance(user, discord.Member) else getattr(channel, "guild", None)
    channel_id = channel.parent_id if isinstance(channel, discord.Thread) else channel.id
    governing = guild and guild.get_channel(channel_id)
    place = Place.model_validate(
        {
            "platform": "discord",
            "workspace_id": str(guild_id or ""),
            "channel_id": str(channel_id),
            "thread_id": str(channel.id) if in_thread else None,
            "user_id": str(user.id),
            "home": str(guild_id) in settings.guild_ids,
            "direct": guild_id is None,
            "private_channel": bool(guild_id) and is_private(governing or channel),
            "private_thread": isinstance(channel, discord.Thread) and channel.is_private(),
            **fields,
            **(_standing_in(settings, as_in) if as_in else {}),
        }
    )
    roles = {str(role.id) for role in user.roles} if isinstance(user, discord.Member) else set()

    def as_if_in(server_id: str, channel_id: str) -> Caller:
        there = {"workspace_id": server_id, "channel_id": channel_id, "home": server_id in settings.guild_ids}
        return Caller(
            place.model_copy(update=there | {"direct": False, "as_in_channel": None}), lambda: False
        )

    def may_read(other_id: str) -> bool:
        other = guild and guild.get_channel(int(other_id))
        return bool(other and isinstance(user, discord.Member) and other.permissions_for(user).view_channel)

    return Caller(
        place,
        lambda: may_manage,
        roles.__contains__,
        display_name=lambda: user.display_name,
        as_if_in=as_if_in,
        fits=content.fits,
        may_read=may_read,
    )


def is_welcome(guild: discord.Guild, settings: DiscordSettings) -> bool:
    return settings.public or str(guild.id) in settings.guild_ids


def _standing_in(settings: DiscordSettings, channel: discord.abc.GuildChannel) -> dict[str, object]:
    server_id = str(channel.guild.id)
    return {
        "workspace_id": server_id,
        "home": server_id in settings.guild_ids,
        "as_in_channel": str(channel.id),
    }


def keeps_some_out(overwrites: Iterable[Mapping[str, Any]], *, is_open_to_all: bool = True) -> bool:
    """A server may hide every channel until a member has a role. That alone makes none of them private."""
    view = discord.Permissions(view_channel=True).value
    return any(
        (int(each["deny"]) & view and each["type"] == _ROLE)
        or (int(each["allow"]) & view and not is_open_to_all)
        for each in overwrites
    )


def is_private(channel: object) -> bool:
    if not isinstance(channel, discord.abc.GuildChannel):
        return True  # The bot can't see it, or can't see the channel of this thread.
    everyone = channel.guild.default_role
    overwrites = [
        {"type": _ROLE if _is_role(who) else None, "allow": pair[0].value, "deny": pair[1].value}
        for who, overwrite in channel.overwrites.items()
        if (pair := overwrite.pair())
    ]
    return keeps_some_out(overwrites, is_open_to_all=not everyone or everyone.permissions.view_channel)


def _is_role(who: discord.Role | discord.Member | discord.Object) -> bool:
    return isinstance(who, discord.Role) or getattr(who, "type", None) is discord.Role


def attachments_of(payloads: Iterable[Mapping[str, Any]]) -> tuple[Attachment, ...]:
    return tuple(
        Attachment(id=str(file["id"]), name=clean(_name(file)), url=file["url"], size=file["size"])
        for file in payloads
    )


def _name(file: Mapping[str, Any]) -> str:
    """Discord strips Thai and other scripts from `filename`, and keeps the real name in `title`."""
    title, suffix = file.get("title"), PurePosixPath(file["filename"]).suffix
    return str(title).removesuffix(suffix) + suffix if title else str(file["filename"])
