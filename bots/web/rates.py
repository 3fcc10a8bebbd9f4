"""Limits on how often: a key's requests, and the wrong keys that come from one address."""

from collections import OrderedDict, deque
from time import monotonic

import anyio
from starlette.requests import Request

from core.errors import TooManyError

WINDOW_SECONDS = 60
# Wrong keys in a minute from one address. A script that is set up wrongly makes more than a person does.
WRONG_LOGINS = 10
WRONG_KEYS = 30
# A refusal that came at once would only be asked for again, hundreds of times a second.
PAUSE_SECONDS = 1.0
# From this length, a random key can't be guessed at any speed.
STRONG_KEY_CHARS = 20


class Rate:
    """So many a minute for each name. For the event loop alone, so it needs no lock."""

    def __init__(self, most: int) -> None:
        self.most = most
        self._times: OrderedDict[str, deque[float]] = OrderedDict()  # the name counted last comes last

    def wait_for(self, name: str) -> float:
        """Seconds until there is room for another; 0 if there is now."""
        times = self._times.get(name)
        return max(0, times[0] + WINDOW_SECONDS - monotonic()) if times and len(times) == self.most else 0

    def take(self, name: str) -> float:
        """Count one and return 0, or else the seconds to wait."""
        if wait := self.wait_for(name):
            return wait
        now = monotonic()
        while self._times and next(iter(self._times.values()))[-1] < now - WINDOW_SECONDS:
            self._times.popitem(last=False)
        self._times.setdefault(name, deque(maxlen=self.most)).append(now)
        self._times.move_to_end(name)
        return 0


async def too_many(sentence: str, retry_after: float) -> TooManyError:
    await anyio.sleep(PAUSE_SECONDS)
    return TooManyError(sentence, retry_after)


async def limit_guesses(wrong: Rate, request: Request, key: str, *, is_right: bool) -> None:
    """A right key is never refused: behind a proxy, its owner and a stranger have the same address."""
    address = request.client.host if request.client else ""
    if is_right:
        if len(key) < STRONG_KEY_CHARS and wrong.wait_for(address):
            await anyio.sleep(PAUSE_SECONDS)  # Or a guesser need not wait to learn that a guess is wrong.
    elif wait := wrong.take(address):
        raise await too_many(
            "That key is unknown or has been revoked, and too many such keys have come from this address;"
            " a valid key still works.",
            wait,
        )
