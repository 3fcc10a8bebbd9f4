"""What an adapter hands to a worker, and what the worker hands back.

These wait in SQL and Redis across upgrades, so a new field needs a default.
"""

from datetime import datetime
from hashlib import sha256
from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field

from core import clock
from core.schemas import DocumentStatus, QueryResponse, Schema

Platform = Literal["slack", "discord", "terminal", "web"]
Hint = Literal["empty", "afresh", "language", "budget"]

Route = Literal[
    "thread",  # in `thread_id`, which in Discord may have yet to be opened
    "direct",  # in a direct message
    "command",  # for all to see, as the response to a command
    "private",  # for the asker's eyes only
]


class Place(Schema):
    """Where a request came from, which decides its knowledge base and where its reply goes."""

    platform: Platform
    workspace_id: str
    channel_id: str  # of a thread or forum post: the channel it is in
    user_id: str
    user_name: str = ""
    message_id: str  # of a command: the id of that use of it
    thread_id: str | None = None  # a thread takes the id of the message that it starts from
    route: Route = "thread"
    token: str | None = Field(
        default=None, repr=False
    )  # Slack's response URL, or Discord's interaction token
    status_id: str | None = None  # a message of ours that the reply replaces
    note_id: str | None = None  # our note that the reply is delayed; "" if it needs no deleting
    home: bool = False  # the operator's own workspace
    shared: bool = False  # the channel is shared with another company
    outsider: bool = False  # a guest or external user, away from the channels they were let into

    @property
    def workspace(self) -> str:
        return f"{self.platform}:{self.workspace_id}"

    @property
    def user(self) -> str:
        return f"{self.platform}:{self.user_id}"

    @property
    def is_private(self) -> bool:
        return self.route in ("direct", "private")

    @property
    def session_id(self) -> str:
        if self.route == "private":
            # Apart from the thread, so that a private question never shows through a public follow-up.
            return f"{self.platform}:{self.channel_id}:private:{self.user_id}"
        thread = self.thread_id or ("direct" if self.route == "direct" else self.message_id)
        return f"{self.platform}:{self.channel_id}:{thread}"


def web_place(kb_id: UUID, key: str) -> Place:
    """For a job that nobody waits for in a chat. Jobs with the same key are the same job."""
    return Place(
        platform="web", workspace_id="operator", channel_id=str(kb_id), user_id="", message_id=key, home=True
    )


class Question(Schema):
    kind: Literal["question"] = "question"
    text: str
    selected_text: str | None = None
    unprompted: bool = False  # nobody asked the bot, so it speaks only if it is confident


class Say(Schema):
    """Something for the bot to say that needs no documents. As a job, it is said once and in its turn."""

    kind: Literal["say"] = "say"
    text: str
    reset: bool = False  # also end the conversation


class Attachment(Schema):
    id: str
    name: str
    url: str | None = Field(repr=False)
    size: int | None


class Upload(Schema):
    """Files to fetch. The job then goes on as Indexing, which may wait longer than a link lasts."""

    kind: Literal["upload"] = "upload"
    kb_id: UUID
    attachments: tuple[Attachment, ...]


class FileState(Schema):
    name: str
    status: DocumentStatus
    document_id: UUID | None = None
    passages: int = 0
    pages: int | None = None
    unchanged: bool = False
    remarks: tuple[str, ...] = ()  # the cause of an error, or warnings


class Indexing(Schema):
    kind: Literal["indexing"] = "indexing"
    kb_id: UUID
    files: tuple[FileState, ...]


class Task(Schema):
    """A command that takes too long for an adapter."""

    kind: Literal["task"] = "task"
    kb_id: UUID
    action: Literal["add", "sync", "language"]
    argument: str = ""


Request = Question | Say | Upload | Indexing | Task


class Job(Schema):
    place: Place
    asked_at: datetime
    request: Annotated[Request, Field(discriminator="kind")]

    @property
    def id(self) -> str:
        """The same for every delivery of one message, so that a repeat is the same job."""
        return f"{self.place.workspace}:{self.place.channel_id}:{self.place.message_id}"

    @property
    def thread(self) -> str:
        """Jobs that share this run one at a time, in the order they were asked."""
        if isinstance(self.request, Question | Say):
            return self.place.session_id
        return f"{'fetch' if isinstance(self.request, Upload) else 'index'}:{self.request.kb_id}"

    @property
    def is_unprompted(self) -> bool:
        return isinstance(self.request, Question) and self.request.unprompted

    def part_key(self, part: int | str) -> str:
        """Marks a posted message as this part of this job's reply. It fits Discord's nonce."""
        return sha256(f"{self.id}#{part}".encode()).hexdigest()[:25]

    def moved(self, **changes: str | None) -> "Job":
        return self.model_copy(update={"place": self.place.model_copy(update=changes)})


class Audience(Schema):
    """Who can ask about a knowledge base's documents."""

    kb_name: str
    is_default: bool
    channel_ids: tuple[str, ...]
    beyond_workspace: bool  # it is the operator's, so other workspaces may use it too


class Reply(Schema):
    response: QueryResponse
    hints: tuple[Hint, ...] = ()


class Notice(Schema):
    """A reply that is no answer: lines of plain text, or how an upload stands."""

    lines: tuple[str, ...] = ()
    files: tuple[FileState, ...] = ()
    audience: Audience | None = None

    @property
    def is_interim(self) -> bool:
        """Such a status only ever updates a message; it is not worth a new one."""
        return any(file.status in ("pending", "processing") for file in self.files)


class Outcome(Schema):
    """What a job came to. It is stored before it is posted."""

    content: Reply | Notice
    created_at: datetime = Field(default_factory=clock.now)


def error_reply(sentence: str) -> Reply:
    return Reply(response=QueryResponse(status="error", error=sentence))
