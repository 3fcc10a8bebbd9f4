"""What a worker hands back. It waits in SQL across upgrades, so a new field needs a default."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from core import clock
from core.jobs import FileState
from core.places import Appointee, Platform
from core.schemas import Gap, QueryResponse, Schema
from core.study import Study

Hint = Literal["empty", "afresh", "language", "budget", "partial", "undated", "unread"]


class Audience(Schema):
    """Who can ask about a knowledge base's documents."""

    kb_name: str
    is_default: bool
    channel_ids: tuple[str, ...]
    platform: Platform | None = None
    elsewhere: tuple[Platform, ...] = ()  # the platform of each other workspace that may use it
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
