"""Keeping discord.py from sleeping through a long rate limit, which would hold up whoever waits for it.

Its own `max_ratelimit_timeout` won't do: it can't be under 30 s, it doesn't cover a command's response,
and it refuses requests whenever a window is long, even if the window has room for them.
"""

import aiohttp
import discord
from discord.http import Ratelimit, json_or_text

# The window for messages in one channel. A longer wait raises discord.RateLimited.
LONGEST_WAIT_SECONDS = 5


class ShortWindow(Ratelimit):
    """Forgets a long window. Discord then answers 429 once it is used up."""

    def update(self, response: aiohttp.ClientResponse, *, use_clock: bool = False) -> None:
        super().update(response, use_clock=use_clock)
        if self.reset_after > LONGEST_WAIT_SECONDS:
            self.reset()  # type: ignore[no-untyped-call]


def refusing_long_waits() -> aiohttp.TraceConfig:
    """For a client's `http_trace`, which sees each response before the library does."""
    trace = aiohttp.TraceConfig()
    trace.on_request_end.append(_check)
    return trace


async def _check(_session: object, _context: object, ended: aiohttp.TraceRequestEndParams) -> None:
    if ended.response.status != 429:
        return
    body = await json_or_text(ended.response)
    # Cloudflare's ban of an address comes as a page, with only the header.
    said = body if isinstance(body, dict) else {}
    seconds = float(said.get("retry_after") or ended.response.headers.get("Retry-After", 0))
    # A time-out during the library's wait for the global limit would leave all its requests locked.
    if seconds > LONGEST_WAIT_SECONDS or said.get("global"):
        raise discord.RateLimited(seconds)
