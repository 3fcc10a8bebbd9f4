"""Discord never sends an event twice, so one that can't be recorded is kept in memory and tried again."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta

from bots.discord.api import explained
from core import clock
from core.errors import UnavailableError

log = logging.getLogger(__name__)

RETRY_SECONDS = 2
GIVE_UP_AFTER = timedelta(hours=24)


async def until_recorded(record: Callable[[], Awaitable[None]], happened_at: datetime) -> None:
    while True:
        try:
            with explained():
                return await record()
        except UnavailableError as error:
            if clock.now() - happened_at > GIVE_UP_AFTER:
                log.error("An event from Discord is given up: %s", error)
                return None
            log.warning("An event from Discord is not recorded yet: %s", error)
            await asyncio.sleep(max(RETRY_SECONDS, error.retry_after))
