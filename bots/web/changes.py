"""The changes that both the API and the dashboard make, with HTTP's errors."""

from uuid import UUID

from anyio import to_thread

from bots.web.access import Access
from bots.web.audit import actor_of
from bots.web.errors import RefusedError, already_checked, not_found
from bots.web.services import Services
from bots.web.uploads import find_document, rows_behind, store_upload
from core.errors import FootnoteError, UnavailableError
from core.human_answers import HumanAnswer, checked_answer
from core.language.text import clean
from core.schemas import DESCRIPTION_CHARS, Document, Link, ReplacedVersion, TaughtAnswer
from core.store import replaced, taught
from core.store.knowledge_bases import StoredKb, normal_name
from kb import actions
from kb.actions import Taught


def checked_description(typed: str) -> str | None:
    description = clean(typed).strip()
    if len(description) > DESCRIPTION_CHARS:
        raise FootnoteError(f"A description can have {DESCRIPTION_CHARS:,} characters; shorten it.")
    return description or None


def create_knowledge_base(services: Services, access: Access, name: str, description: str) -> StoredKb:
    name, checked = normal_name(name), checked_description(description)
    with services.database.write() as connection:
        if kb := actions.create_knowledge_base(
            connection, actor_of(access, None), name, services.settings, checked
        ):
            return kb
    raise RefusedError(409, f"There is a knowledge base named “{name}” already; choose another name.")


def taught_answer(services: Services, kb: StoredKb, answer_id: UUID) -> TaughtAnswer:
    with services.database.read() as connection:
        if answer := taught.get(connection, kb.id, answer_id):
            return answer
    raise not_found("taught answer")


def replaced_version(services: Services, kb: StoredKb, version_id: UUID) -> ReplacedVersion:
    with services.database.read() as connection:
        if version := replaced.get(connection, kb.id, version_id):
            return version
    raise not_found("earlier version")


async def teach(
    services: Services, access: Access, kb: StoredKb, human_answer: HumanAnswer, *, is_edit: bool
) -> Taught:
    human_answer = checked_answer(human_answer, services.settings.limits)

    def check() -> None:
        if is_edit:
            taught_answer(services, kb, human_answer.id)
        with services.database.read() as connection:
            try:
                actions.check_answer(connection, kb, human_answer, is_edit=is_edit)
            except UnavailableError:
                raise
            except FootnoteError as error:
                raise RefusedError(409, str(error)) from error

    def save() -> Taught:
        actor = actor_of(access, kb)
        return actions.teach(services.database, services.teacher, actor, kb, human_answer, is_edit=is_edit)

    await to_thread.run_sync(check)
    with already_checked():
        return await services.with_models(save)


async def restore(services: Services, access: Access, kb: StoredKb, version_id: UUID) -> Document | Taught:
    """A file is pending until it has been indexed again."""
    version = await to_thread.run_sync(replaced_version, services, kb, version_id)
    if answer := version.taught_answer:
        return await teach(services, access, kb, actions.answer_that_restores(answer), is_edit=False)

    def store() -> Document:
        with services.database.read() as connection:
            content = replaced.content(connection, version)
        return store_upload(services, access, kb, version.filename, content, verb="restored")

    return await to_thread.run_sync(store, limiter=services.upload_turns)


def erase_version(services: Services, access: Access, kb: StoredKb, version_id: UUID) -> None:
    version = replaced_version(services, kb, version_id)
    with services.database.write() as connection:
        actions.erase_version(connection, actor_of(access, kb), kb, version.id)


def remove_answer(services: Services, access: Access, kb: StoredKb, answer_id: UUID) -> None:
    with services.database.write() as connection:
        if not actions.remove_answer(connection, actor_of(access, kb), kb, answer_id):
            raise not_found("taught answer")


def dismiss_gap(services: Services, access: Access, kb: StoredKb, gap_id: UUID) -> bool:
    """False if it was not open."""
    with services.database.write() as connection:
        return actions.dismiss_gap(connection, actor_of(access, kb), kb, gap_id)


def reopen_gap(services: Services, access: Access, kb: StoredKb, gap_id: UUID) -> None:
    with services.database.write() as connection:
        if not actions.reopen_gap(connection, actor_of(access, kb), kb, gap_id):
            raise not_found("dismissed gap")


def link_gap(services: Services, access: Access, kb: StoredKb, gap_id: UUID, chunk_id: UUID | None) -> Link:
    with services.database.write() as connection:
        if link := actions.link_gap(connection, actor_of(access, kb), kb, gap_id, chunk_id):
            return link
        raise not_found("open gap")


def undo_link(services: Services, access: Access, kb: StoredKb, link_id: UUID) -> None:
    with services.database.write() as connection:
        if not actions.undo_link(connection, actor_of(access, kb), kb, link_id):
            raise not_found("link")


def remove_document(services: Services, access: Access, kb: StoredKb, document_id: UUID) -> None:
    """A failed or unfinished upload goes alone, and leaves the version that it was to replace."""
    actor = actor_of(access, kb)
    with services.database.write() as connection:
        if not (document := find_document(connection, kb.id, document_id)):
            raise not_found("document")
        rows = rows_behind(connection, kb.id, document_id)
        if uploads := [row for row in rows if row.filename == document.filename and row.status != "indexed"]:
            for upload in uploads:
                actions.cancel_upload(connection, actor, kb, upload)
        else:
            actions.remove_document(
                connection, actor, kb, document.filename, is_zip=rows[0].id != document_id
            )
