"""What an adapter hands to a worker, and what the worker hands back.

These wait in SQL and Redis across upgrades, so a new field needs a default.
"""

from datetime import datetime
from hashlib import sha256
from typing import Literal

from core.schemas import QueryResponse, Schema

Platform = Literal["slack", "discord", "terminal"]
Hint = Literal["empty", "afresh", "language", "budget"]


class Place(Schema):
    """Where a request came from, which decides its knowledge base and where its reply goes."""

    platform: Platform
    workspace_id: str
    channel_id: str  # of a thread or forum post: the channel it is in
    user_id: str
    message_id: str
    thread_id: str  # on both platforms, a thread takes the id of the message that it starts from
    home: bool = False  # the operator's own workspace
    shared: bool = False  # the channel is shared with another company

    @property
    def workspace(self) -> str:
        return f"{self.platform}:{self.workspace_id}"

    @property
    def user(self) -> str:
        return f"{self.platform}:{self.user_id}"

    @property
    def session_id(self) -> str:
        return f"{self.platform}:{self.channel_id}:{self.thread_id}"


class Question(Schema):
    kind: Literal["question"] = "question"
    text: str
    selected_text: str | None = None


class Job(Schema):
    place: Place
    asked_at: datetime
    request: Question

    @property
    def id(self) -> str:
        """The same for every delivery of one message, so that a repeat is the same job."""
        return f"{self.place.workspace}:{self.place.channel_id}:{self.place.message_id}"

    def part_key(self, part: int) -> str:
        """Marks a posted message as this part of this job's reply. It fits Discord's nonce."""
        return sha256(f"{self.id}#{part}".encode()).hexdigest()[:25]


class Reply(Schema):
    response: QueryResponse
    hints: tuple[Hint, ...] = ()


def error_reply(sentence: str) -> Reply:
    return Reply(response=QueryResponse(status="error", error=sentence))
