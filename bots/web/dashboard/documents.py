"""Listing, uploading and removing documents."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, get_args
from uuid import UUID

from anyio import from_thread
from pydantic import BaseModel, Field, ValidationError
from starlette.datastructures import UploadFile
from starlette.responses import JSONResponse, Response

from bots.web import changes
from bots.web.dashboard.gaps import closed_since
from bots.web.dashboard.paging import fetched
from bots.web.dashboard.visits import Visit, page
from bots.web.errors import explained, not_found
from bots.web.uploads import accept_upload
from core import clock
from core.errors import FootnoteError
from core.language.text import counted
from core.schemas import DocumentStatus
from core.store import browsing, documents, replaced
from core.store.arrivals import Provenance
from kb.files import document_name, is_wanted
from kb.readers.limits import MAX_FILE_BYTES
from kb.readers.selection import is_supported, skipped_warnings
from kb.sources.trees import wanted_among
from kb.zip_members import no_longer_in

PAGE_SIZE = 50


def _list(visit: Visit) -> Response:
    return _listing(visit, _batch_start(visit), _passed_over(visit))


def _upload(visit: Visit) -> Response:
    """A script sends one file at a time, and passes on the query that sums up the batch."""
    if isinstance(listing := visit.form.get("listing"), UploadFile):
        return _choose(listing)
    since, passed_over = _batch_start(visit) or clock.now(), _passed_over(visit)
    files = [file for file in visit.form.getlist("files") if isinstance(file, UploadFile) and file.filename]
    status, refusals = (200, []) if files else (422, ["Choose one or more files first."])
    for file in files:
        # The script sends the name as it is too, since a form can't tell a quote from "%22".
        file.filename = visit.field("name") or file.filename
        name = document_name(file.filename or "")
        if visit.field("in_folder") and not (is_supported(name) and all(map(is_wanted, name.split("/")))):
            passed_over["skipped"] += 1
            continue
        try:
            with visit.services.database.read() as connection:
                beside = browsing.namesakes_since(connection, visit.kb.id, name, since)
            provenance = Provenance(
                folder=document_name(folder)[:60] if (folder := visit.field("folder")) else None
            )
            document = from_thread.run(
                accept_upload, visit.services, visit.access, visit.kb, file, provenance, beside
            )
            passed_over["unchanged"] += document.status == "indexed"
        except FootnoteError as error:
            status, sentence = explained(visit.request, error)
            refusals.append(f"{name}: {sentence}")
    if refusals:
        return _listing(visit, since, passed_over, status, refusals)
    return visit.go_to("/documents", "", since=f"{since:%Y%m%dT%H%M%S.%fZ}", **passed_over)


class _DroppedFolder(BaseModel):
    paths: list[Annotated[str, Field(max_length=4096)]]
    ignore_files: dict[str, str]


def _choose(listing: UploadFile) -> Response:
    """The script asks first which of a folder's files to send, so the others never leave their machine."""
    try:
        folder = _DroppedFolder.model_validate_json(listing.file.read())
    except ValidationError:
        return JSONResponse({"wanted": [], "remarks": ["The folder's list of files can't be read."]}, 422)
    wanted, skipped = wanted_among(folder.paths, folder.ignore_files)
    return JSONResponse({"wanted": wanted, "remarks": skipped_warnings(skipped)})


def _listing(
    visit: Visit,
    since: datetime | None,
    passed_over: dict[str, int],
    status: int = 200,
    refusals: Sequence[str] = (),
) -> Response:
    kb_id, search = visit.kb.id, visit.query("search")
    state = visit.query("status") if visit.query("status") in get_args(DocumentStatus) else None
    with visit.services.database.read() as connection:
        # First: if the work ends while the rest is read, the page asks once more.
        is_indexing = browsing.is_indexing(connection, kb_id)
        pages = fetched(visit, PAGE_SIZE, partial(browsing.page, connection, kb_id, search, state, PAGE_SIZE))
        batch = browsing.statuses_since(connection, kb_id, since) if since else Counter()
        closed = closed_since(connection, kb_id, since) if since else None
        versions = {version.id: version for version in replaced.list_in(connection, kb_id)}
        live = set(documents.names_in(connection, kb_id).values()) if since and versions else set()
    lately = [
        v.filename for v in versions.values() if since and v.replaced_at >= since and not v.taught_answer
    ]
    passed_over = passed_over | {"replaced": sum(name in live for name in lately)}
    dropped = [name for name in lately if name not in live]
    return visit.show(
        "documents.html",
        status,
        is_filtered=bool(search or state),
        pages=pages,
        is_indexing=is_indexing,
        progress=_progress(batch, passed_over, dropped) if since and (batch or not refusals) else "",
        versions=versions,
        closed=closed,
        refusals=refusals,
        max_bytes=MAX_FILE_BYTES,
    )


def _progress(batch: Counter[DocumentStatus], passed_over: dict[str, int], dropped: Sequence[str]) -> str:
    counts = {
        "indexed": batch["indexed"],
        "being indexed": batch["pending"] + batch["processing"],
        "replaced by a new version": passed_over["replaced"],
        "failed": batch["error"],
        "already here, unchanged": passed_over["unchanged"],
        "of an unsupported type skipped": passed_over["skipped"],
    }
    parts = [f"{counted(count, 'file')} {outcome}" for outcome, count in counts.items() if count]
    if dropped:
        return " ".join([f"{'; '.join(parts)}."] * bool(parts) + [no_longer_in(dropped)])
    return f"{'; '.join(parts)}." if parts else "Nothing in that upload was new."


def _passed_over(visit: Visit) -> dict[str, int]:
    """These leave no row behind, so the address carries their counts."""
    return {name: visit.count(name) for name in ("unchanged", "skipped")}


def _batch_start(visit: Visit) -> datetime | None:
    try:
        return datetime.fromisoformat(visit.query("since")).replace(tzinfo=UTC)
    except ValueError:
        return None


def _ask_to_remove(visit: Visit, document_id: UUID) -> Response:
    with visit.services.database.read() as connection:
        if not (document := browsing.get(connection, visit.kb.id, document_id)):
            raise not_found("document")
    return visit.show("remove_document.html", document=document)


def _remove(visit: Visit, document_id: UUID) -> Response:
    changes.remove_document(visit.services, visit.access, visit.kb, document_id)
    return visit.go_to("/documents", removed=1)


ROUTES = [
    page("GET", "/documents", _list),
    page("POST", "/documents", _upload, with_files=True),
    page("GET", "/documents/{document_id:uuid}/remove", _ask_to_remove),
    page("POST", "/documents/{document_id:uuid}/remove", _remove),
]
