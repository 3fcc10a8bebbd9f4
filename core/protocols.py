"""The seams between the layers."""

from collections.abc import Callable, Collection
from datetime import datetime
from typing import Protocol
from uuid import UUID

from core.chats import ChannelReader
from core.jobs import Attachment, Job, Repeat
from core.outcomes import HelpRequest, HelpThread, Notice, Reply
from core.passages import Chunk, GlossaryMatches, Results
from core.places import Appointee, Place
from core.store.knowledge_bases import StoredKb
from core.study import ThreadPost


class JobQueue(Protocol):
    def submit(
        self, job: Job, show_working: Callable[[], object] | None = None, *, wait: bool = True
    ) -> None:
        """Return once the job can no longer be lost, else raise UnavailableError. A repeat does nothing.

        `show_working` runs once the job is recorded but before a worker is told, so it precedes the reply.
        If it starts the job's thread, it returns the job pointing at that. Without `wait`, it runs after
        this has returned, so that it can't hold up an acknowledgement; it is left out if that is late.
        """


class Retriever(Protocol):
    def search(self, kb: StoredKb, query: str, within: Collection[UUID] = ()) -> Results:
        """The best passages of this knowledge base's current documents, or of those with these ids."""

    def completed(self, results: Results) -> Results:
        """With every passage read that could change a reply. `search` may have only forecast their scores."""

    def candidates(self, kb: StoredKb, query: str) -> list[Chunk]:
        """Those that `search` would choose from, found in a small part of its time."""


class Glossary(Protocol):
    def consult(self, kb: StoredKb, question: str) -> GlossaryMatches: ...


class DetourError(Exception):
    """The reply must go where this job says. Store the job first, so that no later attempt goes elsewhere."""

    def __init__(self, job: Job) -> None:
        self.job = job


class Replier(Protocol):
    """A worker's way to a platform.

    `since` is set when an earlier attempt may have posted, at or after that time. The methods raise
    UnavailableError if a later attempt may work, and UndeliverableError if none will.
    """

    def begin(self, job: Job, opening: Notice, since: datetime | None) -> Job:
        """Post the message that the reply depends on, and return the job pointing at it.

        For a question it is the start of a thread; otherwise it is a status that the reply replaces.
        """

    def deliver(self, job: Job, content: Reply | Notice, since: datetime | None) -> None:
        """May raise DetourError, having posted nothing."""

    def announce(self, job: Job, note: Notice) -> str:
        """Say something ahead of the reply, once, and return the value for the place's `note_id`."""

    def retract(self, job: Job) -> None:
        """Delete that note."""

    def call_helpers(self, job: Job, call: HelpRequest, since: datetime | None) -> HelpThread:
        """Ping the helpers, once, where the job's HandOff says and by no other route."""

    def is_shared(self, place: Place) -> bool:
        """Whether the channel is shared with another company by now."""

    def is_private(self, place: Place) -> bool:
        """Whether only some of the workspace can read the channel. So it is if the bot no longer can."""

    def has_changed(self, place: Place, message_id: str, since: datetime) -> bool:
        """Whether a message of the place's thread has been deleted, or edited since then."""

    def unsay(self, place: Place, repeat: Repeat) -> None:
        """Take a question's words out of the bot's own messages and thread names."""

    def read_thread(self, place: Place) -> list[ThreadPost]:
        """What people have written in it, oldest first. Raises GuidanceError if the bot may not read it."""

    def open_channel(self, workspace_id: str, channel_id: str) -> ChannelReader: ...

    def is_admin(self, place: Place, appointed: list[Appointee]) -> bool:
        """Whether the place's user is an admin who can read its channel."""

    def send_file(self, job: Job, name: str, content: bytes, caption: str) -> str:
        """To the job's user alone. Returns where they will find it, unless that is where they asked."""

    def download(self, attachment: Attachment) -> tuple[str, bytes]:
        """The file's name and content. Raises UnreadableFileError if this file can't be had."""
