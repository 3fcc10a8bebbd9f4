"""Handing back a file that someone uploaded, so that nothing in it runs as a page of ours."""

import re
from urllib.parse import quote

from anyio import from_thread
from starlette.responses import Response

from bots.web.dashboard.headers import POLICY
from bots.web.dashboard.visits import Visit, page
from bots.web.errors import RefusedError
from core.store import browsing, documents
from kb.readers.page_picture import page_png

# Browsers' PDF viewers are embedded documents with scripts and styles of their own, which POLICY would stop.
_PDF_POLICY = "frame-ancestors 'none'"


def is_pdf(filename: str, content: bytes) -> bool:
    """Under a PDF's name, stray bytes may come before the signature, as viewers allow."""
    head = content[:1024]
    return b"%PDF-" in head if filename.lower().endswith(".pdf") else head.lstrip().startswith(b"%PDF-")


def disposition(kind: str, filename: str) -> str:
    name = re.split(r"[/\\]", filename.rstrip("/"))[-1] or "untitled"
    plain = re.sub(r"[^\w .()-]", "_", name, flags=re.ASCII)
    return f"{kind}; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"


def _original(visit: Visit) -> Response:
    content = _content(visit)
    kind, media_type, policy = (
        ("inline", "application/pdf", _PDF_POLICY)
        if is_pdf(visit.query("name"), content)
        else ("attachment", "application/octet-stream", f"{POLICY}; sandbox")
    )
    headers = {
        "Content-Disposition": disposition(kind, visit.query("name")),
        "Content-Security-Policy": policy,
    }
    return Response(content, headers=headers, media_type=media_type)


def _page_picture(visit: Visit) -> Response:
    """Phones open a PDF at its start, whatever `#page` says."""
    content = _content(visit)
    if not is_pdf(visit.query("name"), content):
        raise RefusedError(404, "That document is not a PDF.")
    png = from_thread.run(
        visit.services.with_models, lambda: page_png(content, visit.count("page")), visit.request
    )
    return Response(png, media_type="image/png")


def _content(visit: Visit) -> bytes:
    """By name, which is all that a citation keeps of its document."""
    with visit.services.database.read() as connection:
        document = browsing.live(connection, visit.kb.id, visit.query("name"))
        content = documents.original(connection, document.id) if document else None
    if content is None:
        raise RefusedError(404, "That document has been removed from the knowledge base.")
    return content


ROUTES = [page("GET", "/documents/original", _original), page("GET", "/documents/picture", _page_picture)]
