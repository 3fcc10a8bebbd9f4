"""The replier for jobs that came by HTTP. Their callers ask for the result, so nothing is posted."""

from datetime import datetime

from core.chats import ChannelReader
from core.errors import UndeliverableError, UnreadableFileError
from core.jobs import Attachment, Job, Repeat
from core.outcomes import HelpRequest, HelpThread, Notice, Reply
from core.places import Appointee, Place
from core.study import ThreadPost


class SilentReplier:
    def begin(self, job: Job, opening: Notice, since: datetime | None) -> Job:
        return job

    def deliver(self, job: Job, content: Reply | Notice, since: datetime | None) -> None:
        pass

    def announce(self, job: Job, note: Notice) -> str:
        return ""

    def retract(self, job: Job) -> None:
        pass

    def call_helpers(self, job: Job, call: HelpRequest, since: datetime | None) -> HelpThread:
        raise UndeliverableError("Helpers can be called only in a chat.")

    def is_shared(self, place: Place) -> bool:
        return False

    def is_private(self, place: Place) -> bool:
        return False

    def has_changed(self, place: Place, message_id: str, since: datetime) -> bool:
        return False

    def unsay(self, place: Place, repeat: Repeat) -> None:
        pass

    def read_thread(self, place: Place) -> list[ThreadPost]:
        return []

    def open_channel(self, workspace_id: str, channel_id: str) -> ChannelReader:
        raise UndeliverableError("Only a chat has channels.")

    def is_admin(self, place: Place, appointed: list[Appointee]) -> bool:
        return False

    def send_file(self, job: Job, name: str, content: bytes, caption: str) -> str:
        raise UndeliverableError("A file can be sent only in a chat.")

    def download(self, attachment: Attachment) -> tuple[str, bytes]:
        raise UnreadableFileError("A file that comes by HTTP has to be in the request itself.")
