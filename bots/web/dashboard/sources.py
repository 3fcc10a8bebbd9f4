"""Where a citation leads: its passage, in its section."""

import re
from uuid import UUID

from starlette.responses import Response

from bots.web.dashboard.originals import is_pdf
from bots.web.dashboard.visits import Visit, page
from bots.web.errors import not_found
from core.store import browsing, chunks, history, sections, taught


def _source(visit: Visit, interaction_id: UUID, number: int) -> Response:
    kb_id = visit.kb.id
    with visit.services.database.read() as connection:
        asked = history.interaction(connection, kb_id, interaction_id)
        sources = asked.citations or asked.suggestions if asked else []
        if not 1 <= number <= len(sources):
            raise not_found("citation")
        citation = sources[number - 1]
        chunk_id = browsing.cited_chunk(connection, kb_id, citation)
        cited = chunks.live(connection, kb_id, [chunk_id]).get(chunk_id) if chunk_id else None
        part = int(typed) if re.fullmatch(r"-?[0-9]{1,6}", typed := visit.query("part")) else 0
        stretch = sections.stretch_of(connection, cited, part) if cited else None
        if cited and not stretch:
            raise not_found("part of the section")
        document = browsing.live(connection, kb_id, citation.source_document)
        shows_pages = bool(
            document and is_pdf(document.filename, browsing.start_of_original(connection, document.id))
        )
        answers = [] if document else taught.list_in(connection, kb_id)
    return visit.show(
        "source.html",
        asked=asked,
        citation=citation,
        stretch=stretch,
        cited=cited,
        document=document,
        is_pdf=shows_pages,
        answer=next(
            (answer for answer in answers if answer.source_document == citation.source_document), None
        ),
    )


ROUTES = [page("GET", "/interactions/{interaction_id:uuid}/sources/{number:int}", _source)]
