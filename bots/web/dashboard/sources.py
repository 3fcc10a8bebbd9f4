"""Where a citation leads: its passage among its neighbours."""

from uuid import UUID

from starlette.responses import Response

from bots.web.dashboard.originals import is_pdf
from bots.web.dashboard.visits import Visit, page
from bots.web.errors import not_found
from core.store import browsing, history, taught

NEIGHBOURS = 2


def _source(visit: Visit, interaction_id: UUID, number: int) -> Response:
    kb_id = visit.kb.id
    with visit.services.database.read() as connection:
        asked = history.interaction(connection, kb_id, interaction_id)
        if not (asked and 1 <= number <= len(asked.citations)):
            raise not_found("citation")
        citation = asked.citations[number - 1]
        chunk_id = browsing.cited_chunk(connection, kb_id, citation)
        chunks = browsing.around(connection, chunk_id, NEIGHBOURS) if chunk_id else []
        document = browsing.live(connection, kb_id, citation.source_document)
        shows_pages = bool(
            document and is_pdf(document.filename, browsing.start_of_original(connection, document.id))
        )
        answers = [] if document else taught.list_in(connection, kb_id)
    return visit.show(
        "source.html",
        asked=asked,
        citation=citation,
        chunks=chunks,
        cited=next((chunk for chunk in chunks if chunk.id == chunk_id), None),
        document=document,
        is_pdf=shows_pages,
        answer=next(
            (answer for answer in answers if answer.source_document == citation.source_document), None
        ),
    )


ROUTES = [page("GET", "/interactions/{interaction_id:uuid}/sources/{number:int}", _source)]
