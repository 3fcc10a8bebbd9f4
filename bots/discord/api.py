"""Setting up discord.py, and its failures as sentences."""

from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import discord
import yarl

from core.errors import FootnoteError, UnavailableError
from core.settings import DiscordSettings

BAD_TOKEN = "Discord refused DISCORD_TOKEN; reset it on the application's Bot page and copy it again."


def configure(settings: DiscordSettings) -> str:
    """Point the library at the configured addresses, and return the token."""
    if not settings.token:
        raise FootnoteError("DISCORD_TOKEN is not set; copy it from the application's Bot page.")
    # discord.py keeps these on its classes and offers no setting for them.
    if settings.api_url:
        discord.http.Route.BASE = settings.api_url.rstrip("/")
    if settings.gateway_url:
        discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(settings.gateway_url)
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    return settings.token


@contextmanager
def explained() -> Iterator[None]:
    """Raises UnavailableError for what may pass. Discord's refusals stay HTTPExceptions."""
    try:
        yield
    except discord.RateLimited as error:
        raise UnavailableError("Discord is limiting this bot's rate.", error.retry_after) from error
    except discord.HTTPException as error:
        if error.status >= 500 or error.status == 429:
            raise UnavailableError(f"Discord is busy or failing (status {error.status}).") from error
        raise
    except (aiohttp.ClientError, OSError, discord.GatewayNotFound) as error:
        raise UnavailableError(f"Discord can't be reached ({error or type(error).__name__}).") from error
