"""The changes that both the API and the dashboard make. Each is entered in the audit log."""

from uuid import UUID

from bots.web.access import Access
from bots.web.audit import log_change
from bots.web.errors import already_checked, not_found
from bots.web.services import Services
from bots.web.uploads import find_document, rows_behind
from core.lessons import Lesson, account_of, checked_lesson
from core.schemas import Link, TaughtAnswer
from core.store import browsing, documents, gaps, linking, taught
from core.store.knowledge_bases import StoredKb


def taught_answer(services: Services, kb: StoredKb, answer_id: UUID) -> TaughtAnswer:
    with services.database.read() as connection:
        if answer := taught.get(connection, kb.id, answer_id):
            return answer
    raise not_found("taught answer")


async def teach(
    services: Services, access: Access, kb: StoredKb, lesson: Lesson, *, is_edit: bool
) -> TaughtAnswer:
    lesson = checked_lesson(lesson, services.settings.limits)

    def save() -> TaughtAnswer:
        if is_edit:
            taught_answer(services, kb, lesson.id)
        answer = services.teacher.teach(kb.id, lesson)
        with services.database.write() as connection:
            log_change(connection, access, kb, account_of(lesson, answer, kb.name, is_edit=is_edit)[1])
        return answer

    with already_checked():
        return await services.with_models(save)


def remove_answer(services: Services, access: Access, kb: StoredKb, answer_id: UUID) -> None:
    with services.database.write() as connection:
        if not (answer := taught.remove(connection, kb.id, answer_id)):
            raise not_found("taught answer")
        log_change(connection, access, kb, f"removed {answer.source_document} from {kb.name}")


def dismiss_gap(services: Services, access: Access, kb: StoredKb, gap_id: UUID) -> bool:
    """False if it was not open."""
    with services.database.write() as connection:
        if dismissed := gaps.dismiss(connection, kb.id, gap_id):
            log_change(connection, access, kb, f"dismissed a gap in {kb.name}")
    return dismissed


def link_gap(services: Services, access: Access, kb: StoredKb, gap_id: UUID, chunk_id: UUID | None) -> Link:
    with services.database.write() as connection:
        if not (link := linking.link_gap(connection, kb.id, gap_id, chunk_id)):
            raise not_found("open gap")
        log_change(connection, access, kb, linking.account_of(link, kb.name))
    return link


def undo_link(services: Services, access: Access, kb: StoredKb, link_id: UUID) -> None:
    with services.database.write() as connection:
        if not (link := linking.undo(connection, kb.id, link_id)):
            raise not_found("link")
        log_change(connection, access, kb, linking.account_of(link, kb.name, undone=True))


def remove_document(services: Services, access: Access, kb: StoredKb, document_id: UUID) -> None:
    """Clearing away a failed upload leaves the version that it would have replaced."""
    with services.database.write() as connection:
        if not (document := find_document(connection, kb.id, document_id)):
            raise not_found("document")
        if not browsing.discard_failed(connection, document_id):
            for row in rows_behind(connection, kb.id, document_id):
                documents.remove(connection, kb.id, row.filename)
            log_change(connection, access, kb, f"removed {document.filename} from {kb.name}")
