"""Checking the Discord set-up, for `footnote setup` and `footnote doctor`."""

import asyncio
from dataclasses import dataclass

import discord

from bots.discord.api import BAD_TOKEN, configure, explained, may_read_content, rest_client
from core.errors import FootnoteError
from core.settings import DiscordSettings

# The least that the bot works with.
PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    create_public_threads=True,
    read_message_history=True,
)


@dataclass(frozen=True, slots=True)
class Bot:
    name: str
    application_id: int
    reads_content: bool
    servers: dict[str, str]  # id → name

    @property
    def invite_link(self) -> str:
        return discord.utils.oauth_url(self.application_id, permissions=PERMISSIONS)


def look_up(settings: DiscordSettings) -> Bot:
    async def ask(token: str) -> Bot:
        async with rest_client() as client:
            await client.login(token)
            servers = {str(guild.id): guild.name async for guild in client.fetch_guilds(with_counts=False)}
            assert client.application_id
            return Bot(str(client.user), client.application_id, may_read_content(client), servers)

    try:
        with explained():
            return asyncio.run(ask(configure(settings)))
    except discord.LoginFailure as error:
        raise FootnoteError(BAD_TOKEN) from error
    except discord.HTTPException as error:
        raise FootnoteError(
            f"Discord answered {error.status} ({error.text}); check DISCORD_API_URL."
        ) from error


def check_servers(bot: Bot, settings: DiscordSettings) -> str:
    if absent := sorted(settings.guild_ids - bot.servers.keys()):
        raise FootnoteError(
            f"The bot is not in the server {', '.join(absent)}; invite it with {bot.invite_link}"
        )
    if not (settings.guild_ids or settings.public):
        joined = ", ".join(f"{id_} ({name})" for id_, name in bot.servers.items())
        fix = f"set DISCORD_GUILD_IDS to one of {joined}" if joined else "run `footnote setup discord`"
        raise FootnoteError(f"No server is let in; {fix}.")
    return ", ".join(bot.servers[id_] for id_ in sorted(settings.guild_ids)) or "open to all"


def check_intent(bot: Bot) -> str:
    if not bot.reads_content:
        raise FootnoteError(
            "Follow-ups without a mention and /kb auto need the Message Content intent;"
            " switch it on under Bot in the developer portal."
        )
    return "on"
