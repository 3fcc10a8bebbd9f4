"""Keeping within the calls that Slack allows each method in a minute."""

from collections import deque
from collections.abc import Callable
from math import ceil
from threading import Condition, Lock
from time import monotonic, sleep
from typing import Generic, TypeVar

from cachetools import TTLCache

from core.errors import UnavailableError

T = TypeVar("T")

MOST_REMEMBERED = 4096
REMEMBERED_SECONDS = 30
# Past this share of a minute's calls it is a rush. The rest is kept for what has to be asked anew.
RUSH_SHARE = 0.4
# What a listener can spare of the three seconds that it has.
WAIT_SECONDS = 1


class NotCheckedError(UnavailableError):
    """Unlike other outages' sentences, this one names no host, and so can be shown in the chat."""

    def __init__(self, subject: str, retry_after: float) -> None:
        when = f"{ceil(retry_after)} seconds" if retry_after > 1 else "a moment"
        super().__init__(
            f"Slack is busy or out of reach, so I can't check {subject}."
            f" Nothing was done; please try again in {when}.",
            retry_after,
        )


class Meter:
    """Counts the last minute's calls."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._times: deque[float] = deque(maxlen=per_minute)
        self._lock = Lock()

    def count(self) -> None:
        with self._lock:
            self._times.append(monotonic())

    @property
    def share_used(self) -> float:
        since = monotonic() - 60
        with self._lock:
            return sum(at > since for at in self._times) / self._per_minute


class LookUp(Generic[T]):
    """Asks Slack each time, except in a rush or when Slack won't answer. Then a recent answer may do."""

    def __init__(self, ask: Callable[[str], T], per_minute: int, subject: str) -> None:
        self.meter = Meter(per_minute)
        self._ask = ask
        self._subject = subject
        self._answers: TTLCache[str, T] = TTLCache(MOST_REMEMBERED, REMEMBERED_SECONDS)
        # One caller renews an answer before it lapses, so that a crowd doesn't all ask at once.
        self._asked_lately: TTLCache[str, bool] = TTLCache(MOST_REMEMBERED, REMEMBERED_SECONDS / 2)
        self._times_forgotten = 0
        self._changed = Condition()

    def get(self, key: str, may_be_old: Callable[[T], bool] = lambda _answer: True) -> T:
        """An answer that fails `may_be_old` is never used a second time."""
        with self._changed:
            if self.meter.share_used >= RUSH_SHARE and key in self._asked_lately:
                self._changed.wait_for(
                    lambda: key in self._answers or key not in self._asked_lately, WAIT_SECONDS
                )
                if (old := self.remembered(key)) is not None and may_be_old(old):
                    return old
        has_waited = False
        while True:
            try:
                return self._anew(key)
            except UnavailableError as error:
                if (old := self.remembered(key)) is not None and may_be_old(old):
                    return old
                if has_waited or not 0 < error.retry_after <= WAIT_SECONDS:
                    raise NotCheckedError(self._subject, error.retry_after) from error
                sleep(error.retry_after)
                has_waited = True

    def remembered(self, key: str) -> T | None:
        with self._changed:
            return self._answers.get(key)

    def forget(self, key: str) -> None:
        with self._changed:
            self._times_forgotten += 1
            self._answers.pop(key, None)
            self._asked_lately.pop(key, None)

    def _anew(self, key: str) -> T:
        with self._changed:
            self.meter.count()
            self._asked_lately[key] = True
            times_forgotten = self._times_forgotten
        try:
            answer = self._ask(key)
            with self._changed:
                # An answer that was on its way during a change may be from before it.
                if times_forgotten == self._times_forgotten:
                    self._answers[key] = answer
            return answer
        finally:
            with self._changed:
                if key not in self._answers:
                    self._asked_lately.pop(key, None)
                self._changed.notify_all()
