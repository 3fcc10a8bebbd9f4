"""The replier for jobs that came by HTTP. Their callers ask for the result, so nothing is posted."""

from datetime import datetime

from core.errors import UnreadableFileError
from core.jobs import Attachment, Job, Notice, Reply


class SilentReplier:
    def begin(self, job: Job, opening: Notice, since: datetime | None) -> Job:
        return job

    def deliver(self, job: Job, content: Reply | Notice, since: datetime | None) -> None:
        pass

    def announce(self, job: Job, note: Notice) -> str:
        return ""

    def retract(self, job: Job) -> None:
        pass

    def download(self, attachment: Attachment) -> tuple[str, bytes]:
        raise UnreadableFileError("A file that comes by HTTP has to be in the request itself.")
