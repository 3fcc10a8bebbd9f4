"""The work of teaching an answer and of reporting the gaps. Both need models."""

from collections.abc import Collection

from core import clock
from core.errors import FootnoteError
from core.jobs import ClosedGaps, GapReport, Notice, Outcome, ReportGaps, Teach
from core.lessons import account_of
from core.store import gaps, taught
from core.store.knowledge_bases import StoredKb
from kb.feedback.gaps import Gaps
from kb.feedback.teaching import Teacher
from workers.attempt import Attempt
from workers.handlers.questions import in_plain_words


class Teaching:
    def __init__(self, teacher: Teacher, gaps: Gaps) -> None:
        self._teacher = teacher
        self._gaps = gaps

    def teach(self, attempt: Attempt) -> Outcome:
        request = attempt.job.request
        assert isinstance(request, Teach)
        kb = attempt.knowledge_base(request.kb_id)
        with attempt.database.read() as connection:
            if request.is_edit and not taught.get(connection, kb.id, request.lesson.id):
                raise FootnoteError("That answer was removed before the edit could be saved.")
        with in_plain_words(attempt.job):
            answer = self._teacher.teach(kb.id, request.lesson)
        told, change = account_of(request.lesson, answer, kb.name, is_edit=request.is_edit)
        closed = closed_since_asked(attempt, kb, [answer.source_document])
        return attempt.conclude_change(Notice(lines=(told,), closed=closed), [change])

    def report_gaps(self, attempt: Attempt) -> Outcome:
        request = attempt.job.request
        assert isinstance(request, ReportGaps)
        kb = attempt.knowledge_base(request.kb_id)
        with in_plain_words(attempt.job):
            self._gaps.group(kb.id)
        with attempt.database.read() as connection:
            found = gaps.open_in(connection, kb.id, attempt.job.place.workspace)
        return attempt.conclude(Notice(report=GapReport(kb_name=kb.name, gaps=tuple(found))))


def closed_since_asked(
    attempt: Attempt, kb: StoredKb, filenames: Collection[str] | None
) -> ClosedGaps | None:
    """From when the job was asked for, so that what an attempt closed before it was killed counts too."""
    # The platform's clock, by which it was asked, may be ahead of ours.
    since = min(attempt.job.asked_at, attempt.started_at)
    with attempt.database.read() as connection:
        closed = gaps.closed_by(connection, kb.id, filenames, since, attempt.job.place.workspace)
    return ClosedGaps(count=len(closed), since=since, until=clock.now()) if closed else None
