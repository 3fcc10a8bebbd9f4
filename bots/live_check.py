"""What `footnote doctor --live` needs of a platform's channel."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from secrets import token_hex

from core import clock
from core.errors import FootnoteError
from core.jobs import Job, Say
from core.outcomes import Notice
from core.places import Place

FILE_NAME = "footnote-check.txt"
FILE_CONTENT = "Footnote's check of uploads and downloads. ✓\n".encode()


class ClosedChannelError(FootnoteError):
    """Nothing can be posted there."""


class KeptError(FootnoteError):
    """The bot may not delete the thing, and needs no such right for its work."""


@dataclass(frozen=True, slots=True)
class Made:
    description: str
    delete: Callable[[], None]


class LiveCheck(ABC):
    """One run in one channel. A step returns what it did, or raises the sentence that says what to fix."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.started_at = clock.now()
        # In every message, so that one is found even if the answer to posting it was lost.
        self.mark = token_hex(4)
        self.made: dict[str, Made] = {}  # by id, oldest first

    @abstractmethod
    def enter(self) -> str: ...

    @abstractmethod
    def post(self) -> str: ...

    @abstractmethod
    def reply_in_thread(self) -> str: ...

    @abstractmethod
    def read_back(self) -> str: ...

    @abstractmethod
    def upload(self) -> str: ...

    @abstractmethod
    def download(self) -> str: ...

    @abstractmethod
    def find_strays(self) -> None:
        """Add to `made` whatever else bears the mark."""

    def _words(self, what: str) -> str:
        return f"Footnote is checking that it can {what} here, and will delete this ({self.mark})."

    def _saying(
        self, workspace: str, channel_id: str, thread_id: str | None, what: str
    ) -> tuple[Job, Notice]:
        """As a worker would hand it to the replier."""
        place = Place.in_channel(
            workspace, channel_id, message_id=f"{self.mark}:{what}", thread_id=thread_id, route="direct"
        )
        words = self._words(what)
        return Job(place=place, asked_at=self.started_at, request=Say(text=words)), Notice(lines=(words,))


def compared(downloaded: bytes) -> str:
    if downloaded != FILE_CONTENT:
        raise FootnoteError("The file came back changed; check for a proxy that rewrites downloads.")
    return f"the same {len(downloaded)} bytes came back"
