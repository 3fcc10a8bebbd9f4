"""From an uploaded file to a pending document and its job, and how that stands afterwards."""

import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from hashlib import sha256
from pathlib import PurePosixPath
from urllib.parse import unquote
from uuid import UUID

from anyio import to_thread
from sqlalchemy import Connection
from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request

from bots.web.access import Access
from bots.web.audit import actor_of
from bots.web.bodies import limited
from bots.web.errors import RefusedError
from bots.web.services import Services
from core import clock
from core.errors import UnreadableFileError
from core.jobs import FileState, Indexing, Job
from core.places import web_place
from core.schemas import Document
from core.store import documents, replaced
from core.store.arrivals import Provenance
from core.store.knowledge_bases import StoredKb
from kb import actions
from kb.readers.archives import is_archive
from kb.readers.limits import MAX_FILE_BYTES, MEGABYTE, check_byte_count
from kb.zip_members import no_longer_in

# For the boundaries, the parts' headers and a few small fields.
FORM_BYTES = 64 * 1024
# Browsers and curl write a quote or a line break in a file's name so, and escape nothing else.
_ESCAPED = re.compile("%(?:22|0A|0D)")
_HOW = "Send one file as multipart/form-data in the field `file`, as with curl -F file=@notes.pdf."
# A route reads the form itself, after its caller has been checked, so FastAPI can't describe it.
_FORM = {
    "type": "object",
    "required": ["file"],
    "properties": {"file": {"type": "string", "format": "binary"}},
}
FILE_BODY = {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}}}


@asynccontextmanager
async def upload_form(request: Request, *, max_files: int = 1) -> AsyncIterator[FormData]:
    """Nothing of the body is read before this, so check who is asking first."""
    bounded = limited(request, MAX_FILE_BYTES // MEGABYTE, extra_bytes=FORM_BYTES)
    async with bounded.form(max_files=max_files, max_fields=10, max_part_size=FORM_BYTES) as form:
        for _, file in form.multi_items():
            if isinstance(file, UploadFile) and file.filename:
                file.filename = _ESCAPED.sub(lambda escape: unquote(escape[0]), file.filename)
        yield form


@asynccontextmanager
async def one_file(request: Request) -> AsyncIterator[tuple[UploadFile, FormData]]:
    if not request.headers.get("Content-Type", "").lower().startswith("multipart/form-data"):
        raise RefusedError(415, _HOW)
    async with upload_form(request) as form:
        if not isinstance(file := form.get("file"), UploadFile):
            raise RefusedError(422, _HOW)
        yield file, form


async def accept_upload(
    services: Services,
    access: Access,
    kb: StoredKb,
    file: UploadFile,
    provenance: Provenance | None = None,
    beside: Sequence[UUID] = (),
) -> Document:
    """With no provenance, it replaces whatever has its name."""
    try:
        check_byte_count(file.size or 0)
    except UnreadableFileError as error:
        raise RefusedError(413, str(error)) from error

    def store() -> Document:
        return store_upload(services, access, kb, file.filename or "", file.file.read(), provenance, beside)

    return await to_thread.run_sync(store, limiter=services.upload_turns)


def find_document(connection: Connection, kb_id: UUID, document_id: UUID) -> Document | None:
    """By the id that a listing or `accept_upload` gave. A zip is summed up from its members."""
    rows = rows_behind(connection, kb_id, document_id)
    if not rows or rows[0].id == document_id:
        return rows[0] if rows else None
    name = next(name for name in _enclosing(rows[0]) if _zip_id(kb_id, name) == document_id)
    waiting = next((row for row in rows if row.filename == name and row.status != "indexed"), None)
    whole = (waiting or _summed_up(rows)).model_copy(update={"id": document_id, "filename": name})
    names = {row.filename for row in rows}
    earlier = {version.filename for version in replaced.list_in(connection, kb_id)} - names
    dropped = sorted(member.removeprefix(f"{name}/") for member in earlier if member.startswith(f"{name}/"))
    return whole.model_copy(update={"warnings": whole.warnings + [no_longer_in(dropped)] * bool(dropped)})


def rows_behind(connection: Connection, kb_id: UUID, document_id: UUID) -> list[Document]:
    """The document with this id, or everything that came of the zip with this id."""
    if (document := documents.get(connection, document_id)) and document.kb_id == kb_id:
        return [document]
    listed = documents.list_in(connection, kb_id)
    return [row for row in listed if any(_zip_id(kb_id, name) == document_id for name in _enclosing(row))]


def store_upload(
    services: Services,
    access: Access,
    kb: StoredKb,
    filename: str,
    content: bytes,
    provenance: Provenance | None = None,
    beside: Sequence[UUID] = (),
    verb: str = "uploaded",
) -> Document:
    """Store the file and queue its indexing. One that is there already, unchanged, comes back indexed."""
    document = services.ingester.receive(kb.id, filename, content, provenance)
    if document.status != "indexed":
        state = FileState(name=document.filename, status="pending", document_id=document.id)
        request = Indexing(kb_id=kb.id, files=(state,), beside=tuple(beside))
        # Named after the document, so that sending a file again while it waits adds no second job.
        services.queue.submit(
            Job(place=web_place(kb.id, str(document.id)), asked_at=clock.now(), request=request)
        )
        with services.database.write() as connection:
            actions.audit(connection, actor_of(access, kb), kb, f"{verb} {document.filename} to {kb.name}")
    if is_archive(document.filename, content):
        return document.model_copy(update={"id": _zip_id(kb.id, document.filename)})
    return document


def _zip_id(kb_id: UUID, filename: str) -> UUID:
    """A zip's row gives way to its members, so its id comes from the name, which they keep as a prefix."""
    return UUID(bytes=sha256(kb_id.bytes + filename.encode()).digest()[:16], version=4)


def _enclosing(row: Document) -> list[str]:
    """The names of the zips that this row could be, or be a member of."""
    parts = row.filename.split("/")
    names = ("/".join(parts[:end]) for end in range(1, len(parts) + 1))
    return [name for name in names if PurePosixPath(name.lower()).suffix in (".zip", "")]


def _summed_up(members: Sequence[Document]) -> Document:
    newest = max(members, key=lambda member: member.uploaded_at)
    statuses = {member.status for member in members}
    if statuses == {"error"}:
        return newest.model_copy(update={"error": f"{newest.filename}: {newest.error}"})
    status = "processing" if statuses & {"pending", "processing"} else "indexed"
    count = sum(member.chunks_count for member in members)
    warnings = [f"{m.filename}: {text}" for m in members for text in ([m.error] if m.error else m.warnings)]
    whole = {"status": status, "chunks_count": count, "error": None, "warnings": warnings}
    return newest.model_copy(update=whole | {"replaces": None, "resembles": None})
