"""A knowledge base's documents."""

from uuid import UUID

from fastapi import Request, Response

from bots.web import changes
from bots.web.access import Access
from bots.web.errors import RefusedError
from bots.web.routing import BODY_FAILURES, Caller, Kb, Wired, keyed_router
from bots.web.uploads import FILE_BODY, accept_upload, find_document, one_file
from core.schemas import Document
from core.store import documents

router = keyed_router("documents", Access.check_manager)

_PATH = "/knowledge-bases/{kb_id}/documents"


@router.post(_PATH, status_code=202, responses=BODY_FAILURES, openapi_extra=FILE_BODY)
async def upload_document(
    kb: Kb, services: Wired, access: Caller, request: Request, response: Response
) -> Document:
    """Poll `Location` until the status is `indexed` or `error`. A file of the same name is replaced."""
    async with one_file(request) as (file, _):
        document = await accept_upload(services, access, kb, file)
    response.headers["Location"] = f"/api/v1/knowledge-bases/{kb.id}/documents/{document.id}"
    return document


@router.get(_PATH)
def list_documents(kb: Kb, services: Wired) -> list[Document]:
    with services.database.read() as connection:
        return documents.list_in(connection, kb.id)


@router.get(_PATH + "/{document_id}")
def get_document(kb: Kb, document_id: UUID, services: Wired) -> Document:
    with services.database.read() as connection:
        if document := find_document(connection, kb.id, document_id):
            return document
    raise RefusedError(404, "There is no document with that id; it may have been removed or replaced.")


@router.delete(_PATH + "/{document_id}", status_code=204)
def delete_document(kb: Kb, document_id: UUID, services: Wired, access: Caller) -> None:
    """It is erased with its earlier versions, and a zip with its members. An unindexed upload goes alone."""
    changes.remove_document(services, access, kb, document_id)
