"""/kb gaps, and what follows when some have closed. A job groups them; everything here only reads SQL."""

from datetime import UTC, datetime
from uuid import UUID

from bots.commands.context import (
    Caller,
    CommandServices,
    Errand,
    Screen,
    id_from,
    kb_to_change,
    log_change,
    number_from,
    said,
)
from bots.commands.destinations import kbs_to_change
from bots.commands.forms import Form, Ticket, mark_of
from bots.replies.buttons import Button, Pager
from bots.replies.gaps import ID_CHARS, gap_buttons, gap_entry, gap_report
from bots.replies.paragraphs import line, note
from core import late_answers
from core.errors import FootnoteError
from core.jobs import ReportGaps
from core.language.text import counted, shorten
from core.schemas import Gap
from core.store import gap_reports, taught
from core.store.privacy import Viewer
from kb import actions

NOT_OPEN = "That gap has been closed or dismissed, or this channel no longer uses its knowledge base."


def request_report(services: CommandServices, caller: Caller) -> ReportGaps:
    return ReportGaps(kb_id=kb_to_change(services, caller).id)


def show_page(services: CommandServices, caller: Caller, page: str) -> Screen:
    kb, number = kb_to_change(services, caller), number_from(page)
    with services.database.read() as connection:
        report = gap_reports.report(connection, kb.id, kb.name, caller.viewer)
    return Screen(gap_report(report, number, by_id=caller.is_operator), gap_buttons(report, number))


def teach(services: CommandServices, caller: Caller, gap_id: str) -> Form:
    kb = kb_to_change(services, caller)
    with services.database.read() as connection:
        if not (gap := gap_reports.get(connection, kb.id, id_from(gap_id), caller.viewer)):
            raise FootnoteError(NOT_OPEN)
        # Its answer may be for everyone, and then so is its wording.
        gap = gap_reports.get(connection, kb.id, gap.id, Viewer(caller.viewer.workspace)) or gap
        wrong = gap.taught_answer_id and taught.get(connection, kb.id, gap.taught_answer_id)
    question = shorten(gap.question, services.settings.limits.question_chars)
    return Form(Ticket(mark_of(kb.id), "gap", gap.id), question, corrects=wrong.number if wrong else None)


def dismiss(services: CommandServices, caller: Caller, argument: str) -> Screen:
    gap_id, _, page = argument.partition(":")
    kb = kb_to_change(services, caller)
    with services.database.write() as connection:
        if not actions.dismiss_gap(connection, caller.actor, kb, id_from(gap_id)):
            raise FootnoteError(NOT_OPEN)
    if not page:
        undo = f"{caller.prefix} gaps undo {gap_id[:ID_CHARS]}"
        return said(f"Dismissed. Whoever asks it again opens a new gap. To undo it: {undo}")
    rest = show_page(services, caller, page)
    return Screen(rest.paragraphs, [*rest.buttons, Button("Undo the dismissal", f"reopen:{argument}", row=4)])


def reopen(services: CommandServices, caller: Caller, argument: str) -> Screen:
    gap_id, _, page = argument.partition(":")
    kb = kb_to_change(services, caller)
    with services.database.write() as connection:
        if not actions.reopen_gap(connection, caller.actor, kb, id_from(gap_id)):
            raise FootnoteError("That gap is open again already, or its questions have been erased.")
    return show_page(services, caller, page) if page else said("The gap is open again.")


def review_closed(services: CommandServices, caller: Caller, argument: str) -> Screen:
    """The argument is the span of time in which they closed, and then perhaps a page."""
    period, _, page = argument.partition(":")
    kb_id, closed = _closed(services, caller, period)
    with services.database.read() as connection:
        waiting = late_answers.unposted(connection, kb_id, [gap.id for gap in closed], caller.viewer)
    pager = Pager.at(number_from(page or "1"), len(closed))
    shown = [line(f"I can now answer {counted(len(closed), 'question')} that I couldn't:")]
    for number, gap in enumerate(pager.of(closed), pager.start + 1):
        shown += gap_entry(str(number), gap)
    buttons = pager.buttons(f"review:{period}", row=1)
    if not waiting:
        return Screen(
            [*shown, *pager.footer(), note("No recent public thread is waiting for that.")], buttons
        )
    threads = counted(len({job.thread for job in waiting}), "thread")
    offer = line(f"Shall I post in {threads} where that was recently asked in public? It pings nobody.")
    return Screen(
        [*shown, *pager.footer(), offer], [Button(f"Post in {threads}", f"post:{period}"), *buttons]
    )


def post_answers(services: CommandServices, caller: Caller, period: str) -> Screen | Errand:
    kb_id, closed = _closed(services, caller, period)
    with services.database.write() as connection:
        jobs = late_answers.unposted(connection, kb_id, [gap.id for gap in closed], caller.viewer)
        if not jobs:
            return said("The answer has been posted already.")
        threads = counted(len({job.thread for job in jobs}), "thread")
        log_change(connection, caller, f"had new answers posted in {threads}")
    return Errand(
        jobs, said(f"I'm posting in {threads}, wherever the channel still uses this knowledge base.")
    )


def _closed(services: CommandServices, caller: Caller, period: str) -> tuple[UUID, list[Gap]]:
    changeable = kbs_to_change(services, caller)
    since, _, until = period.partition("-")
    with services.database.read() as connection:
        for kb in changeable:
            if closed := gap_reports.closed_by(
                connection, kb.id, None, _time(since), caller.viewer, _time(until)
            ):
                return kb.id, closed
    raise FootnoteError("Those gaps are open again, or this channel no longer uses their knowledge base.")


def _time(milliseconds: str) -> datetime:
    return datetime.fromtimestamp(number_from(milliseconds, digits=13) / 1000, UTC)
