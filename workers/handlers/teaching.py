"""The work of teaching an answer and of reporting the gaps. Both need models."""

from collections.abc import Collection

from core import clock
from core.jobs import ReportGaps, Teach
from core.outcomes import ClosedGaps, Notice, Outcome
from core.store import gap_reports
from core.store.knowledge_bases import StoredKb
from kb import actions
from kb.actions import Actor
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
        human_answer, actor = request.human_answer, Actor.at(attempt.job.place)
        with attempt.database.read() as connection:
            # Here, so that these are not taken for a model's failure.
            actions.check_answer(connection, kb, human_answer, is_edit=request.is_edit)
        with in_plain_words(attempt.job):
            saved = actions.teach(
                attempt.database, self._teacher, actor, kb, human_answer, is_edit=request.is_edit
            )
        name = saved.answer.source_document
        notice = Notice(
            lines=(f"Saved in {kb.name} as “{name}”.", *saved.news),
            closed=closed_since_asked(attempt, kb, [name]),
            replaces=saved.replaced[0].id if saved.replaced else None,
        )
        return attempt.conclude(notice)

    def report_gaps(self, attempt: Attempt) -> Outcome:
        request = attempt.job.request
        assert isinstance(request, ReportGaps)
        kb = attempt.knowledge_base(request.kb_id)
        with in_plain_words(attempt.job):
            self._gaps.group(kb.id)
        with attempt.database.read() as connection:
            report = gap_reports.report(connection, kb.id, kb.name, Actor.at(attempt.job.place).viewer)
        return attempt.conclude(Notice(report=report))


def closed_since_asked(
    attempt: Attempt, kb: StoredKb, filenames: Collection[str] | None
) -> ClosedGaps | None:
    """From when the job was asked for, so that what an attempt closed before it was killed counts too."""
    # The platform's clock, by which it was asked, may be ahead of ours.
    since = min(attempt.job.asked_at, attempt.started_at)
    with attempt.database.read() as connection:
        closed = gap_reports.closed_by(
            connection, kb.id, filenames, since, Actor.at(attempt.job.place).viewer
        )
    return ClosedGaps(count=len(closed), since=since, until=clock.now()) if closed else None
