"""What an adapter hands to a worker. Jobs wait in SQL across upgrades, so a new field needs a default."""

from datetime import datetime
from hashlib import sha256
from typing import Annotated, Literal
from uuid import UUID, uuid4

from pydantic import AliasChoices, Field

from core import clock
from core.chats import Followable
from core.human_answers import HumanAnswer
from core.places import Appointee, Place
from core.schemas import DocumentStatus, Schema
from core.study import Wish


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
    # Jobs that wait from schema 0002 hold it as "lesson".
    human_answer: HumanAnswer = Field(validation_alias=AliasChoices("human_answer", "lesson"))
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

    def moved(self, **changes: str | bool | None) -> "Job":
        return self.model_copy(update={"place": self.place.model_copy(update=changes)})


def chat_reading(
    workspace: str, channel_id: str, source_id: UUID, part: str | None = None, key: str = ""
) -> Job:
    """Those with the same `key` are the same job."""
    place = Place.in_channel(workspace, channel_id, message_id=f"read:{source_id}:{key or uuid4()}")
    return Job(place=place, asked_at=clock.now(), request=ReadChat(source_id=source_id, part=part))
