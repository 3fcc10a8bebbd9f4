"""What an adapter hands to a worker, and what the worker hands back.

These wait in SQL and Redis across upgrades, so a new field needs a default.
"""

from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Annotated, Literal
from uuid import UUID, uuid4

from pydantic import Field

from core import clock
from core.chats import Followable
from core.lessons import Lesson
from core.schemas import DocumentStatus, Gap, Origin, QueryResponse, Schema
from core.study import Study, Wish

Platform = Origin
Hint = Literal["empty", "afresh", "language", "budget", "partial", "undated", "unread"]

Route = Literal[
    "thread",  # in `thread_id`, which in Discord may have yet to be opened
    "direct",  # in a direct message
    "command",  # for all to see, as the response to a command
    "private",  # for the asker's eyes only
    "aside",  # in a direct message to `user_id`, though it concerns the channel
]


@dataclass(frozen=True, slots=True)
class Appointee:
    kind: Literal["user", "group"]
    platform_id: str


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
    direct: bool = False  # a direct or group message, whatever the route
    outsider: bool = False  # a guest or external user, away from the channels they were let into
    private_channel: bool = False  # not everyone in the workspace can read it
    private_thread: bool = False  # not everyone in its channel can
    as_in_channel: str | None = None  # of a direct message: the channel whose knowledge base it asks

    @classmethod
    def in_channel(cls, workspace: str, channel_id: str, **fields: object) -> "Place":
        """For what nobody has just asked for."""
        platform, _, workspace_id = workspace.partition(":")
        where = {"platform": platform, "workspace_id": workspace_id, "channel_id": channel_id}
        return cls.model_validate({"user_id": "", "message_id": ""} | where | fields)

    @property
    def workspace(self) -> str:
        return f"{self.platform}:{self.workspace_id}"

    @property
    def user(self) -> str:
        return f"{self.platform}:{self.user_id}"

    @property
    def job_id(self) -> str:
        return f"{self.workspace}:{self.channel_id}:{self.message_id}"

    @property
    def is_private(self) -> bool:
        return self.route in ("direct", "private")

    @property
    def reply_thread_id(self) -> str | None:
        """The thread that a public reply goes in: its own, or the one that its message starts."""
        return self.thread_id or (self.message_id if self.route == "thread" else None)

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


def indexing_thread(kb_id: UUID) -> str:
    return f"index:{kb_id}"


class Attachment(Schema):
    id: str
    name: str
    url: str | None = Field(repr=False)
    size: int | None


class Question(Schema):
    kind: Literal["question"] = "question"
    text: str
    selected_text: str | None = None
    unprompted: bool = False  # nobody asked the bot, so it speaks only if it is confident
    source_id: str | None = None  # of another's message, which the text or the selected text came from
    attachments: tuple[Attachment, ...] = ()  # files that it is about
    wish: Wish | None = None


class Say(Schema):
    """Something for the bot to say that needs no documents. As a job, it is said once and in its turn."""

    kind: Literal["say"] = "say"
    text: str
    reset: bool = False  # also end the conversation
    choices: tuple[tuple[str, str], ...] = ()  # the label and the action of each button under it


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
    news: tuple[str, ...] = ()  # what it replaced, or was kept beside
    resembles: str | None = None
    replaces: UUID | None = None


class Indexing(Schema):
    kind: Literal["indexing"] = "indexing"
    kb_id: UUID
    files: tuple[FileState, ...]
    beside: tuple[UUID, ...] = ()  # documents of the same upload, which came in earlier requests


class Task(Schema):
    """A command that takes too long for an adapter."""

    kind: Literal["task"] = "task"
    kb_id: UUID
    action: Literal["add", "sync", "language", "restore"]
    argument: str = ""  # of a sync: one source's id, or nothing for all
    sealed: str | None = Field(default=None, repr=False)  # the whole of an address that holds a secret
    by_operator: bool = False  # from the dashboard, with a key that has all rights
    crawl: bool = False  # "add" also follows the page's links


class Follow(Schema):
    """Make messages of the job's channel sources or, with `stop`, no longer."""

    kind: Literal["follow"] = "follow"
    kb_id: UUID
    what: Followable | None  # None stops all
    message_id: str = ""
    thread_id: str = ""
    stop: bool = False


class ReadChat(Schema):
    """Something that is followed in the job's channel may have changed."""

    kind: Literal["read_chat"] = "read_chat"
    source_id: UUID
    part: str | None = None  # the one message or thread


class Teach(Schema):
    kind: Literal["teach"] = "teach"
    kb_id: UUID
    lesson: Lesson
    is_edit: bool = False


class ReportGaps(Schema):
    kind: Literal["gaps"] = "gaps"
    kb_id: UUID


class HandOff(Schema):
    """Call the helpers for a question. The job's place is where the button was pressed."""

    kind: Literal["hand_off"] = "hand_off"
    interaction_id: UUID
    helpers: tuple[Appointee, ...]
    channel_id: str | None  # None: a new group message of the asker and the helpers
    thread_id: str | None = None


class LateAnswer(Schema):
    """Post a closed gap's answer in a thread that asked for it."""

    kind: Literal["late_answer"] = "late_answer"
    kb_id: UUID
    gap_id: UUID


class Repeat(Schema):
    """A thread in which the bot may have repeated a question, in a message or in the thread's name."""

    channel_id: str
    thread_id: str
    wordings: tuple[str, ...]
    new_name: str | None = None


class Withdrawal(Schema):
    """A question's message has been edited or deleted."""

    kind: Literal["withdrawal"] = "withdrawal"
    message_id: str
    session_id: str
    now_asks: Question | None = None
    is_thread: bool = False  # a whole thread with this id is gone
    repeats: tuple[Repeat, ...] = ()


class QuizStep(Schema):
    """Post one of a quiz's questions or, with no number, its scores."""

    kind: Literal["quiz"] = "quiz"
    quiz_id: UUID
    session_id: str
    number: int | None


class SendFile(Schema):
    """For the job's user alone."""

    kind: Literal["file"] = "file"
    what: Literal["original", "page", "deck"]
    chunk_id: UUID | None = None
    span: tuple[int, int] = (0, 0)  # the start and the length of what to mark in the chunk
    for_admin: bool = False


class WeeklyPost(Schema):
    """What is coming up or, if the job has a user, that admin's digest."""

    kind: Literal["weekly"] = "weekly"


Request = (
    Question
    | Say
    | Upload
    | Indexing
    | Task
    | Follow
    | ReadChat
    | Teach
    | ReportGaps
    | HandOff
    | LateAnswer
    | Withdrawal
    | QuizStep
    | SendFile
    | WeeklyPost
)


class Job(Schema):
    place: Place
    asked_at: datetime
    request: Annotated[Request, Field(discriminator="kind")]

    @property
    def id(self) -> str:
        """The same for every delivery of one message, so that a repeat is the same job."""
        if isinstance(self.request, HandOff):
            return f"{self.place.workspace}:hand-off:{self.request.interaction_id}"
        return self.place.job_id

    @property
    def thread(self) -> str:
        """Jobs that share this run one at a time, in the order they were asked."""
        if isinstance(self.request, Question | Say | LateAnswer):
            return self.place.session_id
        if isinstance(self.request, Withdrawal | QuizStep):
            return self.request.session_id
        if isinstance(self.request, HandOff | SendFile | WeeklyPost):
            return self.id
        if isinstance(self.request, ReadChat):
            return f"chat:{self.request.source_id}"
        if isinstance(self.request, Teach | ReportGaps):
            return f"learn:{self.request.kb_id}"
        kb_id = self.request.kb_id
        return f"fetch:{kb_id}" if isinstance(self.request, Upload) else indexing_thread(kb_id)

    @property
    def is_unprompted(self) -> bool:
        """Nobody waits for it, so it is dropped in silence rather than failed or taken elsewhere."""
        request = self.request
        return isinstance(request, LateAnswer | Withdrawal | WeeklyPost | ReadChat) or (
            isinstance(request, Question) and request.unprompted
        )

    def part_key(self, part: int | str) -> str:
        """Marks a posted message as this part of this job's reply. It fits Discord's nonce."""
        return sha256(f"{self.id}#{part}".encode()).hexdigest()[:25]

    def moved(self, **changes: str | None) -> "Job":
        return self.model_copy(update={"place": self.place.model_copy(update=changes)})


def chat_reading(
    workspace: str, channel_id: str, source_id: UUID, part: str | None = None, key: str = ""
) -> Job:
    """Those with the same `key` are the same job."""
    place = Place.in_channel(workspace, channel_id, message_id=f"read:{source_id}:{key or uuid4()}")
    return Job(place=place, asked_at=clock.now(), request=ReadChat(source_id=source_id, part=part))


class Audience(Schema):
    """Who can ask about a knowledge base's documents."""

    kb_name: str
    is_default: bool
    channel_ids: tuple[str, ...]
    beyond_workspace: bool  # it is the operator's, so other workspaces may use it too
    wider_name: str | None = None  # of the knowledge base that is searched together with it


class Reply(Schema):
    response: QueryResponse
    hints: tuple[Hint, ...] = ()
    earlier_question: str | None = None  # what a late answer is the answer to
    is_private: bool = False  # admins can't read its question unless the asker lets them


class GapReport(Schema):
    kb_name: str
    gaps: tuple[Gap, ...]
    withheld_count: int = 0  # of private questions that are in none of them


class ClosedGaps(Schema):
    """How many gaps a change has closed."""

    count: int
    since: datetime
    until: datetime


class HelpRequest(Schema):
    """What helpers are called with."""

    helpers: tuple[Appointee, ...]
    question: str
    selected_text: str | None
    was_private: bool


class HelpThread(Schema):
    """Where that was posted, and so where they will reply."""

    channel_id: str
    thread_id: str
    url: str | None


class Notice(Schema):
    """A reply that is no answer: lines of plain text, how an upload stands, or the gaps."""

    lines: tuple[str, ...] = ()
    files: tuple[FileState, ...] = ()
    audience: Audience | None = None
    closed: ClosedGaps | None = None
    disagreements: tuple[str, ...] = ()  # of the new documents with taught answers
    report: GapReport | None = None
    replaces: UUID | None = None  # a taught answer's earlier version
    study: Study | None = None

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
