"""Setting up discord.py, and its failures as sentences."""

import asyncio
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import aiohttp
import discord
import yarl

from bots.discord.rate_limits import ShortWindow, refusing_long_waits
from core.errors import FootnoteError, GuidanceError, UnavailableError
from core.settings import DiscordSettings

T = TypeVar("T")

# As a status id: the response to a command.
ORIGINAL = "@original"
SILENT = discord.AllowedMentions.none()
BLOCKING_SECONDS = 5
BAD_TOKEN = "Discord refused DISCORD_TOKEN; reset it on the application's Bot page and copy it again."


def configure(settings: DiscordSettings) -> str:
    """Point the library at the configured addresses, and return the token."""
    if not settings.token:
        raise FootnoteError("DISCORD_TOKEN is not set; `footnote setup discord` shows how to get it.")
    # discord.py keeps these on its classes and offers no setting for them.
    if settings.api_url:
        discord.http.Route.BASE = settings.api_url.rstrip("/")
    if settings.gateway_url:
        discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(settings.gateway_url)
    discord.http.Ratelimit = ShortWindow  # type: ignore[misc]
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    return settings.token


def rest_client() -> discord.Client:
    """A client that is logged in but never connected to the gateway."""
    return discord.Client(
        intents=discord.Intents(guilds=True), allowed_mentions=SILENT, http_trace=refusing_long_waits()
    )


def may_read_content(client: discord.Client) -> bool:
    return _has_content_intent(client.application_flags)


async def require_content(client: discord.Client) -> None:
    """Asked afresh, so that switching the intent on needs no restart of the workers."""
    if not _has_content_intent((await client.application_info()).flags):
        raise GuidanceError("I can read messages only once my owner switches on the Message Content intent.")


def _has_content_intent(flags: discord.ApplicationFlags) -> bool:
    return flags.gateway_message_content or flags.gateway_message_content_limited


def message_link(server_id: object, channel_id: object, message_id: object) -> str:
    return f"https://discord.com/channels/{server_id}/{channel_id}/{message_id}"


def blocking(client: discord.Client, call: Coroutine[Any, Any, T]) -> T:
    """Make a call on the client's loop from another thread."""
    with explained():
        running = asyncio.run_coroutine_threadsafe(asyncio.wait_for(call, BLOCKING_SECONDS), client.loop)
        # The second limit is for a loop that stops meanwhile.
        return running.result(BLOCKING_SECONDS + 1)


@contextmanager
def explained() -> Iterator[None]:
    """Raises UnavailableError for what may pass. Discord's refusals stay HTTPExceptions."""
    try:
        yield
    except discord.RateLimited as error:
        limited = f"Discord is limiting this bot's rate for {error.retry_after:.0f} s."
        raise UnavailableError(limited, error.retry_after) from error
    except discord.HTTPException as error:
        if error.status >= 500 or error.status == 429:
            raise UnavailableError(f"Discord is busy or failing (status {error.status}).") from error
        raise
    except TimeoutError as error:
        raise UnavailableError("Discord did not answer in time.") from error
    except (aiohttp.ClientError, OSError, discord.GatewayNotFound) as error:
        raise UnavailableError(f"Discord can't be reached ({str(error) or type(error).__name__}).") from error
