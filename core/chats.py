"""Chat messages as a source: what is followed, what a platform's reader gives, and how a message is named."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

# The first four are followed in a whole channel. The last two are picked, and come with a message's id.
Followable = Literal["pins", "announcements", "answers", "canvases", "message", "thread"]

_TIME_IN_NAME = re.compile(r"(?P<who>.+ in #.+), (?P<time>\d{4}-\d\d-\d\d \d\d:\d\d)(?: \([^()]*\))*\.md")


@dataclass(frozen=True, slots=True)
class Post:
    """A message or a canvas."""

    id: str
    url: str
    author_id: str
    author: str
    at: datetime
    text: str  # Markdown
    informs: bool  # it is no question, no small talk, and neither to nor from our bot
    by_bot: bool = False
    canvas_title: str = ""


@dataclass(frozen=True, slots=True)
class Thread:
    id: str
    first: Post | None  # None if it has been deleted
    replies: Sequence[Post]
    title: str = ""  # of a forum's post
    is_solved: bool | None = None  # None where there is no such mark


class ChannelReader(Protocol):
    """One channel, for one reading.

    A method gives all that there is, or raises FootnoteError: UnavailableError if that may pass.
    """

    name: str
    is_private: bool  # also if the platform now hides it from the bot
    is_deleted: bool

    def check_readable(self) -> None:
        """Asks the platform anew each time."""

    def messages(self) -> list[Post]:
        """Without the replies in threads."""

    def message(self, message_id: str, thread_id: str = "") -> Post | None: ...

    def pins(self) -> list[Post]: ...

    def threads(self) -> list[Thread]: ...

    def thread(self, thread_id: str) -> Thread | None: ...

    def canvases(self) -> list[Post]: ...


# Given a workspace, such as "slack:T0123", and a channel's id.
OpenChannel = Callable[[str, str], ChannelReader]


def post_name(who: str, channel: str, at: datetime, number: int = 1) -> str:
    """It is all that a citation shows, so it holds the author and the date."""
    where = f"{who} in #{channel}".replace("/", "∕")
    return f"{where}, {at:%Y-%m-%d %H:%M}{f' ({number})' * (number > 1)}.md"


def posted_at(filename: str) -> str | None:
    """Such as "2026-01-31 14:05". None unless it is a post's name."""
    return found["time"] if (found := _TIME_IN_NAME.fullmatch(filename)) else None


def posted_by(filename: str) -> str | None:
    """Such as "Ada in #general"."""
    return found["who"] if (found := _TIME_IN_NAME.fullmatch(filename)) else None
