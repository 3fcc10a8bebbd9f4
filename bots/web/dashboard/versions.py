"""Restoring what was replaced, and saying whether an upload replaces the document that it resembles."""

from uuid import UUID

from anyio import from_thread
from starlette.responses import Response

from bots.web import changes
from bots.web.audit import actor_of
from bots.web.dashboard.paging import paged
from bots.web.dashboard.visits import Visit, page
from core.schemas import Document
from core.store import replaced
from kb import actions

PAGE_SIZE = 50


def _list(visit: Visit) -> Response:
    with visit.services.database.read() as connection:
        found = replaced.list_in(connection, visit.kb.id)
    return visit.show("versions.html", pages=paged(visit, PAGE_SIZE, found))


def _restore(visit: Visit, version_id: UUID) -> Response:
    restored = from_thread.run(changes.restore, visit.services, visit.access, visit.kb, version_id)
    if isinstance(restored, Document):
        return visit.go_to("/documents", since=f"{restored.uploaded_at:%Y%m%dT%H%M%S.%fZ}")
    return visit.go_to("/taught", taught=restored.answer.id)


def _ask_to_erase(visit: Visit, version_id: UUID) -> Response:
    return visit.show(
        "erase_version.html", version=changes.replaced_version(visit.services, visit.kb, version_id)
    )


def _erase(visit: Visit, version_id: UUID) -> Response:
    changes.erase_version(visit.services, visit.access, visit.kb, version_id)
    return visit.go_to("/versions", erased=1)


def _replace(visit: Visit, document_id: UUID) -> Response:
    with visit.services.database.write() as connection:
        actions.replace_resembled(connection, actor_of(visit.access, visit.kb), visit.kb, document_id)
    return visit.go_to("/documents")


def _keep_both(visit: Visit, document_id: UUID) -> Response:
    with visit.services.database.write() as connection:
        actions.keep_both(connection, visit.kb, document_id)
    return visit.go_to("/documents")


ROUTES = [
    page("GET", "/versions", _list),
    page("POST", "/versions/{version_id:uuid}/restore", _restore),
    page("GET", "/versions/{version_id:uuid}/erase", _ask_to_erase),
    page("POST", "/versions/{version_id:uuid}/erase", _erase),
    page("POST", "/documents/{document_id:uuid}/replace", _replace),
    page("POST", "/documents/{document_id:uuid}/keep", _keep_both),
]
