"""Where a citation leads: its passage, in its section."""

import re
from uuid import UUID

from sqlalchemy import Connection
from starlette.responses import Response

from bots.web.dashboard.originals import is_pdf
from bots.web.dashboard.visits import Visit, page
from bots.web.errors import not_found
from core.schemas import Citation, Interaction
from core.store import browsing, history, sections, taught


def _source(visit: Visit, interaction_id: UUID, number: int) -> Response:
    kb_id = visit.kb.id
    with visit.services.database.read() as connection:
        asked, citation = _citation(connection, visit, interaction_id, number)
        cited = browsing.cited_chunk(connection, kb_id, citation)
        part = int(typed) if re.fullmatch(r"-?[0-9]{1,6}", typed := visit.query("part")) else 0
        stretch = sections.stretch_of(connection, cited, part) if cited else None
        if cited and not stretch:
            raise not_found("part of the section")
        document = browsing.live(connection, kb_id, citation.source_document)
        if cited and document and cited.document_id != document.id:
            document = None  # A namesake of the wider knowledge base's document.
        shows_pages = bool(
            document and is_pdf(document.filename, browsing.start_of_original(connection, document.id))
        )
        answers = [] if document else taught.list_in(connection, kb_id)
    return visit.show(
        "citation.html",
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


def _in_pdf(visit: Visit, interaction_id: UUID, number: int) -> Response:
    """The page is looked up at the click, since the document may have had a new version."""
    with visit.services.database.read() as connection:
        _, citation = _citation(connection, visit, interaction_id, number)
        cited = browsing.cited_chunk(connection, visit.kb.id, citation)
        document = browsing.live(connection, visit.kb.id, citation.source_document)
    if cited and document and cited.document_id == document.id:
        return visit.go_to("/documents/original", f"#page={cited.passage.page or 1}", name=cited.filename)
    return visit.go_to(f"/interactions/{interaction_id}/sources/{number}")


def _citation(
    connection: Connection, visit: Visit, interaction_id: UUID, number: int
) -> tuple[Interaction, Citation]:
    asked = history.interaction(connection, visit.kb.id, interaction_id)
    sources = asked.citations or asked.suggestions if asked else []
    if not (asked and 1 <= number <= len(sources)):
        raise not_found("citation")
    return asked, sources[number - 1]


_PATH = "/interactions/{interaction_id:uuid}/sources/{number:int}"
ROUTES = [page("GET", _PATH, _source), page("GET", f"{_PATH}/pdf", _in_pdf)]
