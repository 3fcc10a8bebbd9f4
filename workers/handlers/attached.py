"""The files that come with a question in a chat."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Semaphore

from core.answering.agenda.commands import is_about_days
from core.answering.understand.followups import points_back
from core.errors import UnavailableError, UnreadableFileError
from core.jobs import Question
from core.language.keywords import keywords
from core.outcomes import Notice, Outcome
from core.questions import points_at_files
from kb.attachments import Attached, cannot_read, check_sizes, read_attached, sum_up_attached
from workers.attempt import Attempt


class AttachedFiles:
    def __init__(self, threads: int, most_chars: int) -> None:
        # OCR takes seconds, so half of the threads are kept for other people's questions.
        self._turns = Semaphore(max(1, threads // 2))
        self._most_chars = most_chars

    def read(self, attempt: Attempt, question: Question) -> Attached:
        with self._downloaded(attempt, question) as files:
            return read_attached(files, question.text, self._most_chars)

    def sum_up(self, attempt: Attempt, question: Question) -> Outcome:
        with self._downloaded(attempt, question) as files:
            summary = sum_up_attached(files)
        return attempt.conclude(Notice(study=summary))

    @contextmanager
    def _downloaded(self, attempt: Attempt, question: Question) -> Iterator[list[tuple[str, bytes]]]:
        check_sizes([attachment.size or 0 for attachment in question.attachments])
        if not self._turns.acquire(blocking=False):
            raise UnavailableError("Other attachments are being read.")
        try:
            files = []
            for attachment in question.attachments:
                try:
                    files.append(attempt.replier.download(attachment))
                except UnreadableFileError as error:
                    raise cannot_read(attachment.name, error) from error
            yield files
        finally:
            self._turns.release()


def may_do_without_files(text: str) -> bool:
    """Whether the words may be the whole question, and the file only a joke or a decoration."""
    if is_about_days(text):
        return True
    return bool(keywords(text)) and not (points_back(text) or points_at_files(text))
